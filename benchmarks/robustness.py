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
from truewhite.estimation.raw_thumbnail import thumbnail_of
from truewhite.estimation.sample import THUMBNAIL, Sample
from truewhite.formats.raw.sensor import unknown_camera
from truewhite.formats.reading import opened, read_photo
from truewhite.labelled.sets import LabelledPhoto, sample_thumbnail

Change = Callable[[LabelledPhoto], tuple[Sample, Array]]
_EVERY = 3  # of the photos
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
    rng, mode = np.random.default_rng(0), "auto" if record is sensors.good_auto else None

    def change(photo: LabelledPhoto) -> tuple[Sample, Array]:
        info = PhotoInfo.of(photo.sample.info.matrices, record(photo, rng), balance_mode=mode)
        return replace(base(photo)[0], info=info), photo.light

    return change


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


def larger_against_small() -> None:
    """The built-in model has learned from these photos, so only the distance between its answers counts."""
    larger = (tifffile.imread(SHARED / "illuminants/intel_tau_sony_384x256.tif") / np.float32(1023)) ** 2
    info, moved = PhotoInfo.of(unknown_camera()), []
    for picture in larger:
        points = sample_thumbnail(picture[2::4, 3::6], unknown_camera())
        square = cv2.resize(picture, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
        sharp = thumbnail_of(Sample(square, (square.min(axis=2) > 0) & (square.max(axis=2) < 0.98), info))
        samples = (points, replace(points, thumbnail=sharp), sample_thumbnail(picture, unknown_camera()))
        first, *others = (estimate_of(sample, Finding()).illuminant for sample in samples)
        moved.append(angular_error(others, first))
    print(
        f"{len(larger)} photos, with a sharp picture and with block averages:",
        np.mean(moved, axis=0).round(2),
    )


def main() -> None:
    print("| |", " | ".join(TEST_SETS), "|")
    for label, change in changes():
        cases = {name: [change(photo) for photo in photos_of(name)[::_EVERY]] for name in TEST_SETS}
        cells = [errors(cases[name], without(name)).mean() for name in TEST_SETS]
        print(f"| {label} |", " | ".join(f"{cell:.2f}" for cell in cells), "|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        through_files(Path(folder) / "photo.dng")
    larger_against_small()


if __name__ == "__main__":
    main()
