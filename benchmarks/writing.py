"""What safe writing costs: waiting for the disk, and a copy's checksum. python -m benchmarks.writing [FOLDER]

FOLDER is on the disk to measure, and is the current one by default.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from truewhite.storage.atomic import atomic_write
from truewhite.storage.outputs import write_output
from truewhite.storage.record import NO_ORIGINAL

SIZES = {"A sidecar, 4 kB": 4_000, "A JPEG, 10 MB": 10_000_000, "A 24 MP TIFF, 144 MB": 144_000_000}


def milliseconds(write: Callable[[Path, bytes], None], path: Path, content: bytes, is_new: bool) -> float:
    times = []
    for _ in range(7):
        if is_new:
            path.unlink(missing_ok=True)
        os.sync()
        started = time.perf_counter()
        write(path, content)
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def plainly(path: Path, content: bytes, sync: bool = False) -> None:
    with atomic_write(path, overwrite=False, sync=sync) as file:
        file.write(content)


def main() -> None:
    ways: dict[str, Callable[[Path, bytes], None]] = {
        "New": plainly,
        "New, synced": lambda path, content: plainly(path, content, sync=True),
        "New, with its checksum": lambda path, content: write_output(path, content, overwrite=False),
        "Replaced": lambda path, content: write_output(path, content, overwrite=True),
    }
    print("| File |", " | ".join(ways), "|")
    with tempfile.TemporaryDirectory(dir=next(iter(sys.argv[1:]), ".")) as folder:
        for title, size in SIZES.items():
            path, content = Path(folder, "a.tif"), os.urandom(size) + bytes(NO_ORIGINAL)
            cells = [milliseconds(way, path, content, name.startswith("New")) for name, way in ways.items()]
            print(f"| {title} |", " | ".join(f"{cell:.1f} ms" for cell in cells), "|")


if __name__ == "__main__":
    main()
