"""How closely the review's pictures match the copies that it writes: python -m benchmarks.review_copies

It also times that writing beside `truewhite correct`. The photos are real ones from ../shared/data.
"""

import os
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.inputs import SHARED
from tests.helpers import COMMAND
from tests.reviews import color_difference, reviewing, xyz_of
from truewhite import Result

FOLDERS = [SHARED / name for name in ("raw", "jpeg", "casts/real")]
SIDE = 1280  # as on a laptop


def main() -> None:
    results: list[Result] = []
    differences = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TRUEWHITE_HOME"] = scratch
        with reviewing(FOLDERS, on_result=results.append) as page:
            photos, start = page.photos(), time.monotonic()
            page.write(Path(scratch, "page"))
            middle = time.monotonic()
            subprocess.run(
                [COMMAND, "correct", *FOLDERS, "-o", Path(scratch, "command")],
                capture_output=True,
                check=True,
            )
            end = time.monotonic()
            print(f"Writing: {middle - start:.1f} s from the page, {end - middle:.1f} s by `correct`")
            for result in results:
                if result.output:
                    photo, copy = photos[result.path.relative_to(SHARED).as_posix()], xyz_of(result.output)
                    for size in ("large", "full"):
                        difference = color_difference(page.picture(photo, size, SIDE), copy)
                        differences["RAW" if photo["isRaw"] else "JPEG", size].append(difference)
    for (kind, size), values in differences.items():
        print(
            f"{len(values)} {kind} files, {size}: mean {np.mean(values):.2f}, worst {max(values):.2f}", end=""
        )
        print(f", {sum(value > 0.5 for value in values)} over 0.5")


if __name__ == "__main__":
    main()
