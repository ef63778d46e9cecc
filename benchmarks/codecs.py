"""HEIC, AVIF and WebP, against the codec's own reading and writing: python -m benchmarks.codecs [PHOTO...]

The default is the iPhone photo in ../shared/data, and an AVIF and a WebP made from it. The codec only decodes
and codes again, with the settings and the quality of our copy. Truewhite also finds the light and corrects
it. Each figure is the least processor time of three runs on one thread, with everything loaded.
"""

import io
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import imagecodecs

import truewhite
from benchmarks.inputs import SHARED
from truewhite.batch.copies import write_copy
from truewhite.batch.jobs import Job
from truewhite.estimation.options import Finding
from truewhite.formats import webp
from truewhite.formats.depth import with_bits
from truewhite.formats.heif.container import read_container
from truewhite.formats.heif.image import Image
from truewhite.formats.reading import opened
from truewhite.formats.segments import webp_chunks
from truewhite.storage.record import write_checksum

IPHONE = SHARED / "faults/formats/iphone.heic"


def by_truewhite(path: Path) -> bytes:
    with opened(path) as source, io.BytesIO() as out:
        copy = write_copy(source, Job(path, Finding(assume_cast=True)), out)
        assert not copy.unchanged
        write_checksum(out)
        return out.getvalue()


def by_codec(path: Path) -> Callable[[], bytes]:
    """The quality is found here, before the timing."""
    data, corrected = path.read_bytes(), truewhite.correct(path, assume_cast=True)
    if path.suffix == ".webp":
        [size] = (body.stop - body.start for name, body in webp_chunks(data) if name == b"VP8 ")
        quality = webp.quality_like(size, corrected[..., :3])
        return lambda: webp.encode(imagecodecs.webp_decode(data), quality)
    file = read_container(data)
    image = Image(file, file.primary)
    quality = image.quality(with_bits(corrected, 8 * corrected.itemsize, image.coding.bits)[..., :3])
    return lambda: image.codec.encode(image.codec.decode(data, 1)[..., :3], image.coding, quality, 1)


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def made_photos(folder: Path) -> list[Path]:
    pixels = truewhite.correct(IPHONE, method="as-shot")
    (folder / "iphone.avif").write_bytes(imagecodecs.avif_encode(pixels, 70, speed=9, pixelformat="yuv420"))
    (folder / "iphone.webp").write_bytes(webp.encode(pixels, 85))
    return [IPHONE, *sorted(folder.iterdir())]


def main() -> None:
    print("| Photo | The codec | Truewhite | Ratio | Size of the copy |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for path in [Path(name) for name in sys.argv[1:]] or made_photos(Path(folder)):
            ways = by_codec(path), partial(by_truewhite, path)
            size = len(by_truewhite(path)) / path.stat().st_size
            codec, ours = map(min, zip(*([seconds(way) for way in ways] for _ in range(3)), strict=True))
            print(
                f"| {path.name} | {codec:.2f} s | {ours:.2f} s | {ours / codec:.2f} | {size:.0%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
