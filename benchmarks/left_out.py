"""Models that never saw a test set's cameras, and their estimates of its photos.

Run as a script, it trains any that is missing from benchmarks/left_out/, and writes the estimates anew.
"""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

import truewhite
from benchmarks.inputs import SHARED
from truewhite import METHODS, Estimate, Photo
from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.correction.decide import measure_and_decide
from truewhite.estimation.options import Finding
from truewhite.estimation.sample import Sample
from truewhite.labelled.scores import score
from truewhite.labelled.sets import LabelledPhoto, read_set

CLASSIC = [name for name, method in METHODS.items() if method.estimator and not method.has_model]
TEST_SETS = ("gehler_shi", "nus8", "cube_plus")
INTEL_TAU = ("intel_tau_canon", "intel_tau_nikon", "intel_tau_sony")
LEFT_OUT = {name: (name,) for name in TEST_SETS} | {"intel_tau": INTEL_TAU[:2]}  # what each model never saw
FOLDER = Path(__file__).with_name("left_out")


def table_of(name: str) -> Path:
    return SHARED / f"illuminants/{name}.csv"


@cache
def photos_of(name: str) -> list[LabelledPhoto]:
    return [photo for photo in read_set(table_of(name)) if isinstance(photo, LabelledPhoto)]


def without(name: str) -> Finding:
    return Finding(model=FOLDER / f"{name}.onnx", calibration=False)


def estimate_of(photo: Photo | Sample, finding: Finding) -> Estimate:
    return measure_and_decide(photo, finding).estimate


def errors(cases: Iterable[tuple[Sample, Array]], finding: Finding) -> Array:
    return np.array([angular_error(estimate_of(s, finding).illuminant, light) for s, light in cases])


def brief(angles: Array) -> str:
    scores = score(angles)
    return f"{scores.mean:.2f} / {scores.median:.2f} / {scores.worst25:.2f}"


def train_without(name: str, model: Path) -> None:
    """As the model card says of the built-in model. It takes about 45 minutes on one core."""
    sets = [other for other in (*TEST_SETS, *INTEL_TAU) if other not in LEFT_OUT[name]]
    with tempfile.TemporaryDirectory() as folder:
        histograms, first = Path(folder, "histograms.onnx"), Path(folder, "first.onnx")
        truewhite.train(map(table_of, sets), histograms)
        command = [sys.executable, "-m", "scripts.raw_scene.train", str(histograms)]
        subprocess.run([*command, first, *(other for other in sets if other in INTEL_TAU)], check=True)
        subprocess.run([*command, model, *sets, "--start", first, "--steps", "3500"], check=True)


def main() -> None:
    for name in sys.argv[1:] or LEFT_OUT:
        if not (model := FOLDER / f"{name}.onnx").exists():
            train_without(name, model)
        if name not in TEST_SETS:
            continue
        with model.with_suffix(".csv").open("w", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(["name", "r", "g", "b", "uncertainty"])
            for photo in photos_of(name):
                found = estimate_of(photo.sample, without(name))
                table.writerow(
                    [photo.name, *(f"{x:.5g}" for x in found.illuminant), f"{found.uncertainty:.2f}"]
                )


if __name__ == "__main__":
    main()
