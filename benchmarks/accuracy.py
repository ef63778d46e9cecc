"""Angular error of each estimator on the labelled thumbnails in ../shared/data/illuminants."""

import csv
import json
from collections.abc import Iterator

import numpy as np
import tifffile

from benchmarks.inputs import SHARED
from truewhite.color import Array
from truewhite.color.calibration import Calibration
from truewhite.color.difference import angular_error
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


def main() -> None:
    sets = {name: list(labelled(name)) for name in ("gehler_shi", "nus8", "cube_plus")}
    print("| mean / median / worst 25% |", " | ".join(sets), "|")
    for method in ESTIMATORS:
        cells = []
        for photos in sets.values():
            found = [estimate_light(sample, Settings(method)).illuminant for sample, _ in photos]
            errors = np.sort(angular_error(found, [light for _, light in photos]))
            cells.append(
                f"{errors.mean():.2f} / {np.median(errors):.2f} / {errors[-len(errors) // 4 :].mean():.2f}"
            )
        print(f"| `{method}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
