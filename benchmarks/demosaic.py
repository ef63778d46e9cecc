"""Our demosaicing beside LibRaw's default, on photos that it was neither tuned nor trained on."""

import cv2
import numpy as np
from PIL import Image

import truewhite
from benchmarks.inputs import SHARED
from scripts.simulate import RGGB, X_TRANS, mosaic
from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.correction import demosaic
from truewhite.formats.raw import through_libraw

_RAW_FILES = (
    "canon_30d.cr2",
    "canon_d30_xmas.crw",
    "canon_g2_0304.crw",
    "nikon_d2h.nef",
    "panasonic_lx7.rw2",
)


def scores(photo: Array, pattern: Array, blur: float, noise: float) -> list[float]:
    """PSNR in dB of ours and of LibRaw (AHD, or three Markesteijn passes), on sRGB values."""
    linear = SRGB.curve.decode(
        photo[: len(photo) // 2 * 2, : photo.shape[1] // 2 * 2].astype(np.float32) / 255
    )
    linear = cv2.GaussianBlur(linear, (0, 0), blur) if blur else linear
    values = mosaic(linear, pattern)
    values += (
        noise * np.sqrt(values + 0.005) * np.random.default_rng(0).standard_normal(values.shape, np.float32)
    )
    values = np.minimum(values, 1)
    inner = (slice(demosaic.MARGIN, -demosaic.MARGIN),) * 2
    truth = SRGB.curve.encode(linear[inner])
    results = demosaic.demosaic(values, pattern), through_libraw(values, pattern, "AHD")[inner]
    return [-10 * np.log10(np.mean((SRGB.curve.encode(np.clip(r, 0, 1)) - truth) ** 2)) for r in results]


def main() -> None:
    finished = [np.array(Image.open(p).convert("RGB")) for p in sorted(SHARED.glob("finished/*.jpg"))[1::2]]
    # At a third of their size, the first demosaicing has left no trace.
    developed = (truewhite.correct(SHARED / "raw" / name, method="as-shot") for name in _RAW_FILES)
    reduced = [
        cv2.resize(each, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA) / 257 for each in developed
    ]
    for kind, photos in (("finished", finished), ("RAW", reduced)):
        for name, pattern in (("Bayer", RGGB), ("X-Trans", X_TRANS)):
            for title, blur, noise in (("sharp", 0, 0), ("lens blur", 0.7, 0), ("blur and noise", 0.7, 0.04)):
                ours, theirs = np.array([scores(photo, pattern, blur, noise) for photo in photos]).T
                wins = f"ours is better on {sum(ours > theirs)} of {len(ours)}"
                print(f"{kind}, {name}, {title}: ours {ours.mean():.1f}, LibRaw {theirs.mean():.1f}; {wins}")


if __name__ == "__main__":
    main()
