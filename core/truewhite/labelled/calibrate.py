"""Learning each camera body's offset from shots whose light is known."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from truewhite.batch.inputs import find_photos
from truewhite.checks import Rectangle
from truewhite.color.difference import angular_error
from truewhite.correction.decide import measure_and_decide
from truewhite.errors import TruewhiteError
from truewhite.estimation.camera_offset import fit_offset
from truewhite.estimation.chart import greys_of
from truewhite.estimation.chroma import from_chroma, to_chroma
from truewhite.estimation.options import Finding
from truewhite.estimation.raw_thumbnail import sample_with_thumbnail
from truewhite.formats.metadata.camera import read_capture
from truewhite.formats.orientation import stored_area, upright_view
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.reading import opened, read_photo
from truewhite.labelled.failures import Failures
from truewhite.labelled.sets import LabelledPhoto, read_set
from truewhite.storage.cameras import Gains

FEWEST_SHOTS = 3


@dataclass(frozen=True)
class CameraOffset:
    """How the method "auto" errs on one camera body.

    Attributes:
        gains: (red, blue), by which its estimated lights are multiplied from now on.
        degrees: How far those gains move a light.
        photos: How many photos they were learned from.
    """

    gains: Gains
    degrees: float
    photos: int


def learn_offsets(
    paths: Sequence[Path], grey: Rectangle | None, failures: Failures
) -> dict[str, CameraOffset]:
    """The offset of each camera that has enough photos."""
    if not (cameras := by_camera(failures.sift(_reference_shots(paths, grey)))):
        raise failures.fatal("found no RAW photos with a known light")
    offsets = {}
    for camera, shots in cameras.items():
        if not camera:
            failures.add(f"{len(shots)} of the photos name no camera, so no offset can be stored for them")
            continue
        try:
            offsets[camera] = offset_of(shots)
        except TruewhiteError as error:
            failures.add(f"{camera}: {error}")
    return offsets


def _reference_shots(
    paths: Sequence[Path], grey: Rectangle | None
) -> Iterator[LabelledPhoto | TruewhiteError]:
    """Photos with a chart or with this grey rectangle, and the photos that CSV files label."""
    tables = [path for path in paths if path.suffix.lower() == ".csv"]
    for table in tables:
        yield from read_set(table)
    photos, others = find_photos([path for path in paths if path not in tables])
    for other in others:
        if other.status == "failed" or other.path in paths:  # or it was named, and is not a photo
            yield TruewhiteError(f"{other.path}: {other.message}")
    for photo in photos:
        try:
            if shot := _reference_shot(photo.path, photo.is_named, grey):
                yield shot
        except TruewhiteError as error:
            yield error


def _reference_shot(path: Path, is_named: bool, grey: Rectangle | None) -> LabelledPhoto | None:
    with opened(path) as source:
        photo = read_photo(source)
        if not isinstance(photo, Raw):
            if is_named:
                raise TruewhiteError("not a RAW file; only RAW files can calibrate a camera")
            return None
        sample = sample_with_thumbnail(photo)
        if grey:
            light = np.array(measure_and_decide(photo, Finding(grey=grey)).light)
            inside = stored_area(grey, photo.rows, photo.columns, photo.orientation, photo.stretch)
            stored = np.outer(np.isin(photo.rows, inside[0]), np.isin(photo.columns, inside[1]))
            area = upright_view(stored, photo.orientation)
        else:
            greys = greys_of(photo)
            if not greys.is_chart:
                raise TruewhiteError("found no colour chart; for a grey card, give its rectangle with --grey")
            light, area = greys.light, greys.area
        # Hide the chart from the model, because later photos will not have one.
        hidden = cv2.resize(area * np.uint8(255), sample.usable.shape[::-1], interpolation=cv2.INTER_AREA) > 0
        scene = sample.without(hidden)
        if scene.usable.mean() < 0.25:
            raise TruewhiteError("too little of the scene shows around the chart")
        return LabelledPhoto(str(path), read_capture(source.data).camera, scene, light)


def by_camera(shots: Iterable[LabelledPhoto]) -> dict[str, list[LabelledPhoto]]:
    cameras = defaultdict(list)
    for shot in shots:
        if shot.sample.info.is_raw:
            cameras[shot.camera].append(shot)
    return cameras


def offset_of(shots: Sequence[LabelledPhoto], model: Path | None = None) -> CameraOffset:
    """The offset of the one body that took these shots, for the built-in model unless another is given."""
    finding = Finding(model=model, calibration=False)
    # It is the model's own error that is wanted, without the camera's help.
    samples = [replace(shot.sample, info=replace(shot.sample.info, as_shot=None)) for shot in shots]
    found = [
        (measure_and_decide(s, finding).estimate, shot.light) for s, shot in zip(samples, shots, strict=True)
    ]
    rows = [(*to_chroma(light / own.illuminant), own.uncertainty) for own, light in found if own.uncertainty]
    if len(rows) < FEWEST_SHOTS:
        raise TruewhiteError(
            f"needs at least {FEWEST_SHOTS} shots, ideally of different scenes, and has {len(rows)}"
        )
    table = np.array(rows)
    gains = from_chroma(fit_offset(table[:, :2], table[:, 2]))
    red, _, blue = (gains / gains[1]).round(4).tolist()
    degrees = float(np.mean([angular_error(light * gains, light) for _, light in found]))
    return CameraOffset((red, blue), degrees, len(shots))
