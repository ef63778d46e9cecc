"""The peak resident memory of `truewhite correct`, by picture size and by number of files. Linux only."""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from benchmarks import inputs
from scripts.simulate import X_TRANS

SAMPLES = Path(__file__).parents[1] / "sample_images"


def measure(title: str, source: Path, *options: str) -> None:
    output = source.parent / "out"
    command = [
        str(Path(sys.executable).with_name("truewhite")),
        "correct",
        str(source),
        "-o",
        str(output),
        *options,
    ]
    started, peaks = time.perf_counter(), {}
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error, OSError):
                for pid in (
                    process.pid,
                    *(child.pid for child in psutil.Process(process.pid).children()),
                ):
                    if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
                        peaks[pid] = int(found[1]) * 1024 / 1e6
            time.sleep(0.01)
    if process.returncode:
        raise RuntimeError(f"failed: {title}")
    main, seconds = peaks.pop(process.pid), time.perf_counter() - started
    print(
        f"{title:<28}worker {max(peaks.values()):5.0f} MB   main {main:3.0f} MB {seconds:6.1f} s", flush=True
    )
    shutil.rmtree(output)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        for repeats in ((1, 1), (5, 2)):
            size = 24 * repeats[0] * repeats[1]
            measure(f"DNG, {size} MP", inputs.write_dng(work / "a.dng", repeats))
            if size == 24:
                measure("DNG to JPEG, 24 MP", work / "a.dng", "--format", "jpeg")
                measure("DNG to PNG, 24 MP", work / "a.dng", "--format", "png")
            measure(f"16-bit TIFF, {size} MP", inputs.write_tiff(work / "a.tif", repeats))
        measure("X-Trans DNG, 24 MP", inputs.write_dng(work / "a.dng", pattern=X_TRANS))
        Image.fromarray((inputs.rendered() >> 8).astype(np.uint8)).save(work / "a.jpg", quality=92)
        measure("JPEG, 24 MP", work / "a.jpg")
        for count in (50, 5000):
            folder = work / f"{count}"
            folder.mkdir()
            photos = sorted(path for path in SAMPLES.iterdir() if path.suffix != ".md")
            for number in range(count):
                (folder / f"{number}{photos[number % 3].suffix}").symlink_to(photos[number % 3])
            measure(f"{count} small files", folder)


if __name__ == "__main__":
    main()
