"""The shipped model for rendered pictures, on scenes and photos that it was neither trained nor tuned on.

Each figure is a CIEDE2000 from the right picture. GIMP 2.10 is run if it is installed.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import truewhite
from benchmarks import casts
from benchmarks.left_out import photos_of
from benchmarks.speed import gimp
from scripts.simulate import with_cast
from truewhite.color import Array
from truewhite.color.difference import angular_error


def by_gimp(pictures: list[Array]) -> list[Array]:
    with tempfile.TemporaryDirectory() as name:
        for part in ("in", "out"):
            Path(name, part).mkdir()
        for number, picture in enumerate(pictures):
            Image.fromarray(picture).save(f"{name}/in/{number}.tif")
        subprocess.run(gimp(".tif"), shell=True, cwd=name, check=True, capture_output=True)
        return [np.array(Image.open(f"{name}/out/{n}.tif").convert("RGB")) for n in range(len(pictures))]


def by_us(method: str, pictures: list[Array]) -> list[Array]:
    return [truewhite.correct(picture, method=method) for picture in pictures]


def coverage(photos: list[Array]) -> float:
    """How often a known cast is within the stated uncertainty."""
    lights = [with_cast(np.ones(3), *cast) for _ in photos for cast in casts.CASTS]
    found = [truewhite.estimate(shown) for shown, _ in casts.with_casts(photos)]
    angles = angular_error([estimate.illuminant for estimate in found], lights)
    return float((angles <= np.array([estimate.uncertainty for estimate in found])).mean())


def main() -> None:
    presets, finished = list(casts.under_presets(photos_of("gehler_shi"))), casts.finished(1)
    cases = {
        "under a preset": presets,
        "rightly balanced": [(right, right) for _, right in presets],
        "finished": [(photo, photo) for photo in finished],
        "finished, given casts": list(casts.with_casts(finished)),
    }
    methods: dict[str, Callable[[list[Array]], list[Array]]] = {
        "untouched": lambda pictures: pictures,
        **{method: partial(by_us, method) for method in ("auto", "white-patch", "shades-of-grey")},
        **({"GIMP": by_gimp} if shutil.which("gimp-console") else {}),
    }
    print("| mean / 9 in 10 within |", " | ".join(cases), "|")
    for name, method in methods.items():
        rows = []
        once = [method([shown for shown, _ in pairs]) for pairs in cases.values()]
        rows.append((name, once, [[right for _, right in pairs] for pairs in cases.values()]))
        if name == "auto":
            rows.append(("auto again, against its first result", [method(each) for each in once], once))
        for label, results, wanted in rows:
            left = [list(map(casts.difference, *pair)) for pair in zip(results, wanted, strict=True)]
            cells = (f"{np.mean(each):.2f} / {np.percentile(each, 90):.2f}" for each in left)
            print(f"| {label} |", " | ".join(cells), "|", flush=True)
    print(f"known casts within the uncertainty: {coverage(finished):.0%}")


if __name__ == "__main__":
    main()
