"""The left-out models where the thumbnails do not reach. Each figure is a mean angle in degrees."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile

from benchmarks import sensors
from benchmarks.inputs import SHARED
from benchmarks.left_out import TEST_SETS, errors, estimate_of, photos_of, without
from scripts.make_lamps import relightings
from truewhite import PhotoInfo
from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.estimation.chroma import TYPICAL_CAMERA, TYPICAL_DAYLIGHT, to_working_space
from truewhite.estimation.options import Finding
from truewhite.estimation.sample import Sample
from truewhite.formats.raw.sensor import unknown_camera
from truewhite.formats.reading import opened, read_photo
from truewhite.labelled.sets import LabelledPhoto, sample_thumbnail

Change = Callable[[LabelledPhoto], tuple[Sample, Array]]
FILES: dict[str, dict[str, Any]] = {
    "a 1.5 MP DNG": {},
    "6 MP": {"size": (3000, 2000)},
    "0.25 MP": {"size": (600, 400)},
    "three stops darker": {"exposure": 1 / 8},
    "one stop brighter, clipping": {"exposure": 2},
    "turned a quarter": {"turns": 1},
    "ISO 25,600": {"electrons": 120},
}


def under_lamps(matrices: list[Array]) -> Change:
    lamps = cycle(matrices)

    def relight(photo: LabelledPhoto) -> tuple[Sample, Array]:
        to_working = to_working_space(photo.sample.info)
        lamp = TYPICAL_DAYLIGHT[:, None] * next(lamps)
        rgb = photo.sample.rgb @ to_working.T / (to_working @ photo.light) @ lamp.T
        usable = photo.sample.usable & (rgb.min(axis=-1) > 0)
        return replace(photo.sample, rgb=rgb, usable=usable, info=PhotoInfo.of(TYPICAL_CAMERA)), lamp.sum(
            axis=1
        )

    return relight


def one_color(photo: LabelledPhoto) -> tuple[Sample, Array]:
    """The frame filled by the most even of its 8 x 8 patches."""
    patches = photo.sample.rgb.reshape(8, 8, 8, 8, 3).swapaxes(1, 2).reshape(64, 8, 8, 3)
    whole = photo.sample.usable.reshape(8, 8, 8, 8).all(axis=(1, 3)).ravel()
    shares = patches / (patches.sum(axis=-1, keepdims=True) + 1e-9)
    best = np.where(whole, shares.std(axis=(1, 2)).sum(axis=1), np.inf).argmin()
    usable = np.full((64, 64), whole[best])
    return replace(photo.sample, rgb=cv2.resize(patches[best], (64, 64)), usable=usable), photo.light


def with_as_shot(record: Callable[[LabelledPhoto, np.random.Generator], Array], base: Change) -> Change:
    rng = np.random.default_rng(0)
    return lambda photo: (
        replace(base(photo)[0], info=PhotoInfo.of(photo.sample.info.matrices, record(photo, rng))),
        photo.light,
    )


def changes() -> Iterator[tuple[str, Change]]:
    def unchanged(photo: LabelledPhoto) -> tuple[Sample, Array]:
        return photo.sample, photo.light

    yield "as they are", unchanged
    yield "no matrix", lambda photo: (replace(photo.sample, info=PhotoInfo.of(unknown_camera())), photo.light)
    lamps = list(relightings(half=1, count=100))
    for kind in dict(lamps):
        yield f"{kind} lamps", under_lamps([matrix for name, matrix in lamps if name == kind])
    for record in (sensors.good_auto, sensors.forgotten_preset, sensors.nonsense):
        yield f"as shot: {record.__name__}", with_as_shot(record, unchanged)
    yield "one colour", one_color
    yield "one colour, as shot: good_auto", with_as_shot(sensors.good_auto, one_color)


def through_files(path: Path) -> None:
    chosen = [(photo, without(name)) for name in TEST_SETS for photo in photos_of(name)[::20]]
    truth = [photo.light for photo, _ in chosen]
    found = {"the thumbnail": [estimate_of(photo.sample, own).illuminant for photo, own in chosen]}
    for label, options in FILES.items():
        found[label] = []
        for photo, own in chosen:
            with opened(sensors.as_dng(photo, path, **options)) as source:
                found[label].append(estimate_of(read_photo(source), own).illuminant)
    print(f"| {len(chosen)} photos | error | distance from the 1.5 MP DNG's answer |")
    for label, lights in found.items():
        moved = angular_error(lights, found["a 1.5 MP DNG"]).mean()
        print(f"| {label} | {angular_error(lights, truth).mean():.2f} | {moved:.2f} |")


def averaged_against_points() -> None:
    larger = (tifffile.imread(SHARED / "illuminants/intel_tau_sony_384x256.tif") / np.float32(1023)) ** 2
    points, averages = (
        [estimate_of(sample_thumbnail(p, unknown_camera()), Finding()).illuminant for p in pictures]
        for pictures in (larger[:, 2::4, 3::6], larger)
    )
    moved = angular_error(points, averages).mean()
    print(f"block averages against point samples, {len(larger)} photos: {moved:.2f}")


def main() -> None:
    print("| |", " | ".join(TEST_SETS), "| all three, shades of grey |")
    for label, change in changes():
        cases = {name: [change(photo) for photo in photos_of(name)] for name in TEST_SETS}
        cells = [errors(cases[name], without(name)).mean() for name in TEST_SETS]
        cells.append(np.mean([errors(each, Finding("shades-of-grey")).mean() for each in cases.values()]))
        print(f"| {label} |", " | ".join(f"{cell:.2f}" for cell in cells), "|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        through_files(Path(folder) / "photo.dng")
    averaged_against_points()


if __name__ == "__main__":
    main()
