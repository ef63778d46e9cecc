"""`auto` under lights far from any lamp, and on frames of one strong colour, which look much like those.

The limits in `estimation/far_light.py` were chosen on half 0: INTEL-TAU, and half of the measured cameras.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.left_out import TEST_SETS, estimate_of, photos_of, without
from benchmarks.robustness import one_color
from scripts.make_lamps import BANDS, SPECTRA, camera_matrix, cameras, lamps, read_spectra, standard_light
from truewhite.color import Array
from truewhite.color.camera_matrices import CameraMatrices
from truewhite.color.difference import angular_error
from truewhite.estimation import far_light
from truewhite.estimation.chroma import MEAN_CAMERA, to_working_space
from truewhite.estimation.sample import Sample
from truewhite.labelled.sets import LabelledPhoto, sample_thumbnail

_EVERY = 50  # of the photos
# Of pure water, per metre, roughly.
_ABSORPTION = {400: 0.007, 450: 0.009, 500: 0.02, 520: 0.04, 570: 0.07, 580: 0.09, 600: 0.22, 650: 0.34}
_ABSORPTION |= {700: 0.62, 730: 1.8}
_NOISE = 0.00025  # of the white level


def far_lights() -> dict[str, Array]:
    clear = np.interp(BANDS, list(_ABSORPTION), list(_ABSORPTION.values()))
    green = clear + 0.2 * np.exp((440 - BANDS) / 65)  # with dissolved plant matter, as in a lake
    waters = {f"Clear water, {metres} m": clear * metres for metres in (5, 10, 20, 40)}
    waters |= {f"Green water, {metres} m": green * metres for metres in (5, 15)}
    lines = {
        "Blue LED": (460, 10),
        "Green LED": (525, 15),
        "Red LED": (630, 8),
        "Low-pressure sodium": (589, 3),
    }
    return (
        {name: standard_light("D65") * np.exp(-loss) for name, loss in waters.items()}
        | {name: np.exp(-(((BANDS - peak) / width) ** 2) / 2) for name, (peak, width) in lines.items()}
        | {"High-pressure sodium": lamps()["sodium"][0]}
    )


def relit(photos: list[LabelledPhoto], power: Array, half: int, only_gains: bool) -> Iterator[LabelledPhoto]:
    """A narrow spectrum also drains a scene's colours. `only_gains` leaves that out."""
    rng, sensors, daylight = np.random.default_rng(0), [*cameras().values()][half::2], standard_light("D65")
    for photo in photos:
        sensor, to_working = rng.choice(sensors), to_working_space(photo.sample.info)
        balanced = photo.sample.rgb @ to_working.T / (to_working @ photo.light)
        matrix = camera_matrix(sensor, power, daylight) @ np.linalg.inv(MEAN_CAMERA)
        light = matrix.sum(axis=1)
        rgb = balanced * light if only_gains else balanced @ matrix.T
        rgb = rgb / rgb.max() + _NOISE * rng.standard_normal(rgb.shape) * rgb.any(axis=2, keepdims=True)
        sample = sample_thumbnail(rgb, CameraMatrices((camera_matrix(sensor, daylight),)))
        yield replace(photo, sample=sample, light=light)


def walls() -> Iterator[Sample]:
    """Frames filled by each of TM-30's measured surfaces, under daylight, tungsten or a measured lamp."""
    rng, sensors, daylight = np.random.default_rng(0), [*cameras().values()][1::2], standard_light("D65")
    kinds = [[daylight], [standard_light("A")], *(powers[1::2] for powers in lamps().values())]
    matrices = [CameraMatrices((camera_matrix(sensor, daylight),)) for sensor in sensors]
    for surface in read_spectra(SPECTRA / "tm30_4880.csv").values():
        camera, power = rng.integers(len(sensors)), rng.choice(kinds[rng.integers(len(kinds))])
        color = sensors[camera] @ (power * surface)
        yield sample_thumbnail(np.full((16, 16, 3), 0.5 * color / color.max()), matrices[camera])


def main() -> None:
    photos = [photo for name in TEST_SETS for photo in photos_of(name)]
    ordinary = {
        "photos": (photo.sample for photo in photos),
        "frames of their most even patch": (one_color(photo)[0] for photo in photos),
        "frames of one measured surface": walls(),
    }
    for label, samples in ordinary.items():
        is_far = [far_light.estimate(sample, None) is not None for sample in samples]
        print(f"{sum(is_far)} of {len(is_far)} {label} are taken to be under a far light", flush=True)

    print("| mean / median; named as unsure | gains alone | with drained colours |")
    for label, power in far_lights().items():
        cells = []
        for only_gains in (True, False):
            pairs = [
                (estimate_of(photo.sample, without(name)), photo.light)
                for name in TEST_SETS
                for photo in relit(photos_of(name)[::_EVERY], power, 1, only_gains)
            ]
            angles = [angular_error(found.illuminant, light) for found, light in pairs]
            unsure = np.mean([found.is_unsure for found, _ in pairs])
            cells.append(f"{np.mean(angles):.1f} / {np.median(angles):.1f}; {unsure:.0%}")
        print(f"| {label} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
