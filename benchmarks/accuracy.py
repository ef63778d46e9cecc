"""Angular error of each estimator on the labelled thumbnails and finished photos in ../shared/data."""

import csv
import json
from collections.abc import Iterator
from itertools import product

import numpy as np
import tifffile
from PIL import Image

import truewhite
from benchmarks.inputs import SHARED
from scripts.simulate import with_cast
from truewhite.color import Array
from truewhite.color.calibration import Calibration
from truewhite.color.difference import angular_error
from truewhite.color.spaces import SRGB
from truewhite.files.raw.sensor import unknown_camera
from truewhite.illuminant.estimate import ESTIMATORS, estimate_light
from truewhite.illuminant.sample import Sample, sample_grid
from truewhite.settings import Settings

FOLDER = SHARED / "illuminants"


def sample_of(thumbnail: Array, calibration: Calibration) -> Sample:
    def read(rows: Array, columns: Array) -> tuple[Array, Array]:
        values = thumbnail[rows[:, None], columns]
        return values, values.max(axis=-1) > 0.98  # the white level is lost, so the top counts as clipped

    rgb, usable = sample_grid(read, range(64), range(64))
    return Sample(rgb, usable, calibration, as_shot=None, is_sensor=True)


def labelled(name: str) -> Iterator[tuple[Sample, list[float]]]:
    matrices = json.loads((FOLDER / "camera_matrices.json").read_text())
    thumbnails = (tifffile.imread(FOLDER / f"{name}.tif").astype(np.float32) / 1023) ** 2
    rows = csv.DictReader((FOLDER / f"{name}.csv").read_text().splitlines())
    for thumbnail, row in zip(thumbnails, rows, strict=True):
        matrix = matrices.get(row["camera"])
        calibration = Calibration((np.array(matrix),)) if matrix else unknown_camera()
        yield sample_of(thumbnail, calibration), [float(row[color]) for color in "rgb"]


def rendered_errors(method: str, photos: list[Array]) -> str:
    """The mean error on finished photos given casts, and on the same photos as they are."""
    means = []
    for temperatures, exposure in (((3500, 4500, 10000), 0.8), ((6504,), 1)):
        errors = []
        for photo, temperature in product(photos, temperatures):
            cast = np.clip(with_cast(exposure * photo, temperature, 9.7), 0, 1)
            found = truewhite.estimate(np.rint(255 * SRGB.curve.encode(cast)).astype(np.uint8), method=method)
            errors.append(angular_error(found.illuminant, with_cast(np.ones(3), temperature, 9.7)))
        means.append(f"{np.mean(errors):.1f}")
    return " | ".join(means)


def main() -> None:
    sets = {name: list(labelled(name)) for name in ("gehler_shi", "nus8", "cube_plus")}
    finished = sorted(SHARED.glob("finished/*.jpg"))[1::2]  # the others were for tuning
    photos = [SRGB.curve.decode(np.array(Image.open(path).convert("RGB")) / 255) for path in finished]
    print("| mean / median / worst 25% |", " | ".join(sets), "| finished, with casts | finished |")
    for method in ESTIMATORS:
        cells = []
        for samples in sets.values():
            found = [estimate_light(sample, Settings(method)).illuminant for sample, _ in samples]
            errors = np.sort(angular_error(found, [light for _, light in samples]))
            worst = errors[-len(errors) // 4 :].mean()
            cells.append(f"{errors.mean():.2f} / {np.median(errors):.2f} / {worst:.2f}")
        print(f"| `{method}` |", " | ".join(cells), "|", rendered_errors(method, photos), "|", flush=True)
    print("| no correction | | | |", rendered_errors("as-shot", photos), "|")


if __name__ == "__main__":
    main()
