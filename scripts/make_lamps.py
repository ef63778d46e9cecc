"""Write the table of lamps that training relights photos with. Needs the spectra in ../shared/data."""

import csv
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import colour
import numpy as np

from truewhite import PhotoInfo
from truewhite.color import Array
from truewhite.color.camera_matrices import CameraMatrices
from truewhite.estimation.chroma import MEAN_CAMERA, to_working_space

ROOT = Path(__file__).parents[1]
SPECTRA = ROOT.parent / "shared/data/spectral"
BANDS = np.arange(380, 781, 5)


def read_spectra(path: Path) -> dict[str, Array]:
    """Each column, on BANDS. Finer tables are averaged, so that no emission line falls between bands."""
    names, *rows = csv.reader(path.read_text().splitlines())
    wavelengths, *columns = np.array(rows, float).T
    fine = (BANDS[:, None] + np.arange(-2, 3)).ravel()
    return {
        name: np.interp(fine, wavelengths, column).reshape(-1, 5).mean(axis=1)
        for name, column in zip(names[1:], columns, strict=True)
    }


def lamps() -> dict[str, list[Array]]:
    """Commercial lamps by kind."""
    tm30, nist = (read_spectra(SPECTRA / f"lamps_{name}.csv") for name in ("tm30_318", "nist_rit"))
    kinds = {"LED": "|LED", "fluorescent": "|Fluorescent", "discharge": "|High Intensity"}
    found = {
        kind: [power for name, power in tm30.items() if word in name and name.endswith("Commercial")]
        for kind, word in kinds.items()
    }
    return found | {"sodium": [power for name, power in nist.items() if "HPS" in name]}


def cameras() -> dict[str, Array]:
    """The sensitivities (3, bands) of measured cameras."""
    return {p.stem: np.array([*read_spectra(p).values()]) for p in sorted(SPECTRA.glob("cameras/aces/*.csv"))}


@cache
def _surfaces() -> Array:
    """The last one is white."""
    return np.array([*read_spectra(SPECTRA / "aces_training_190.csv").values(), np.ones(len(BANDS))])


@cache
def _observer() -> Array:
    return np.asarray(colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"][BANDS].T)


@cache
def standard_light(name: str) -> Array:
    return read_spectra(SPECTRA / "illuminants_cie.csv")[name]


def camera_matrix(sensor: Array, power: Array, seen_under: Array | None = None) -> Array:
    """From the XYZ of surfaces to what a sensor records of them under a light.

    The XYZ is under that light too, unless they are `seen_under` another.
    """
    xyz = _surfaces() @ (_observer() * (power if seen_under is None else seen_under)).T
    recorded = _surfaces() @ (sensor * power).T
    weights = np.r_[np.ones(len(xyz) - 1), 1000][:, None]  # white must come out exactly
    return np.asarray(np.linalg.lstsq(xyz / xyz[-1, 1] * weights, recorded / recorded[-1, 1] * weights)[0].T)


def relightings(half: int, count: int) -> Iterator[tuple[str, Array]]:
    """Matrices from a balanced photo to what a camera records under a lamp, both in the working space.

    Half 0 of the lamps and cameras is for training, and half 1 for measuring.
    """
    rng, sensors, daylight = (
        np.random.default_rng(half),
        [*cameras().values()][half::2],
        standard_light("D65"),
    )
    for kind, powers in lamps().items():
        for _ in range(count):
            sensor, power = rng.choice(sensors), rng.choice(powers[half::2])
            to_working = to_working_space(PhotoInfo.of(CameraMatrices((camera_matrix(sensor, daylight),))))
            matrix = to_working @ camera_matrix(sensor, power, daylight) @ np.linalg.inv(MEAN_CAMERA)
            yield kind, matrix / matrix[1].sum()


def main() -> None:
    table = [matrix.ravel() for _, matrix in relightings(half=0, count=64)]
    header = "Made by scripts/make_lamps.py. Each row is a 3 x 3 matrix: see `relightings` there."
    np.savetxt(ROOT / "core/truewhite/training/lamps.csv", table, "%.3f", ",", header=header)


if __name__ == "__main__":
    main()
