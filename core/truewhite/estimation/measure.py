"""Measuring a photo's light in the way that the user asked for. What is done about it is decided later."""

from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np

from truewhite import estimation
from truewhite.color import Array
from truewhite.color.temperature import temperature_to_xy
from truewhite.errors import TruewhiteError
from truewhite.estimation.chroma import MEAN_CAMERA, SUNLIGHT
from truewhite.estimation.measurement import Measurement
from truewhite.estimation.methods import METHODS
from truewhite.estimation.model_files import kind_of_model
from truewhite.estimation.options import Finding
from truewhite.estimation.sample import FEWEST_USABLE, Grid, Sample
from truewhite.estimation.sampling import sample_photo
from truewhite.estimation.statistics import grey_world
from truewhite.formats.info import PhotoInfo
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.reading import Photo, read_photo, with_camera
from truewhite.formats.source import Source

_NO_PIXELS = "no usable pixels (too dark, blown out or transparent)"


def read_to_measure(source: Source, finding: Finding) -> Photo:
    """The photo, with its camera's name and settings if a model is to measure a RAW file."""
    photo = read_photo(source)
    return with_camera(photo, source) if photo.info.is_raw and finding.is_auto else photo


def measure(photo: Photo | Sample, finding: Finding, later_frames: Sequence[Sample] = ()) -> Measurement:
    """A sample may stand in for its photo, except where a rectangle or a chart must be found in it."""
    info, method = photo.info, METHODS[finding.method]
    if finding.temperature is not None:
        return Measurement(
            "temperature", light_at(temperature_to_xy(finding.temperature, finding.tint or 0), info)
        )
    if finding.method == "as-shot":
        return Measurement("as-shot", None if info.as_shot is None else np.array(info.as_shot))
    if finding.grey or not method.estimator:
        assert not isinstance(photo, Sample)
        if finding.grey:
            return Measurement("grey", _mean_color(sample_photo(photo, finding.grey)))
        return estimation.chart.greys_of(photo).measurement()

    if kind_of_model(finding.method, info.is_raw, finding.model) == "scene":
        assert not isinstance(photo, Raw)
        return estimation.scene.estimate(photo, finding.model) or Measurement("auto", None, _NO_PIXELS)
    grid = Grid(method.sample_side, method.sample_side)
    sample = photo if isinstance(photo, Sample) else sample_photo(photo, grid=grid)
    if sample.usable.mean() < FEWEST_USABLE:
        return Measurement(finding.method, None, _NO_PIXELS)
    estimator = resolve_name(method.estimator)
    if method.has_model:
        found = _with_camera_offset(estimator([sample, *later_frames], finding.model), info, finding)
        if finding.method == "auto" and isinstance(photo, Raw):
            return replace(found, mood=_mood(photo))
        return found
    if (light := estimator(sample)) is None:
        return Measurement(finding.method, None, f"too little detail for the method {finding.method}")
    return Measurement(finding.method, light)


def light_at(xy: Array, info: PhotoInfo) -> Array:
    """The light with this chromaticity, in the photo's RGB."""
    light = info.matrices.light(xy)
    if light.min() <= 0:
        raise TruewhiteError(
            "that temperature and tint lie outside this file's range of colours; try milder values"
        )
    return light


def _mood(raw: Raw) -> float:
    thumbnails = estimation.raw_thumbnail
    linear = thumbnails.linear_thumbnail(sample_photo(raw, grid=thumbnails.THUMBNAIL_GRID))
    picture = thumbnails.developed(linear, MEAN_CAMERA @ SUNLIGHT)
    return estimation.mood.mood_of(picture, estimation.model.run_scene(picture, None))


def _mean_color(grey: Sample) -> Array:
    if grey.usable.mean() < 0.1:
        raise TruewhiteError("the grey rectangle is blown out, black or transparent; choose a mid-grey area")
    return grey_world(grey)


def _with_camera_offset(found: Measurement, info: PhotoInfo, finding: Finding) -> Measurement:
    gains = finding.camera_offsets().get(info.camera) if info.is_raw and info.camera else None
    if gains is None or found.light is None:
        return found
    return replace(found, light=found.light * (gains[0], 1, gains[1]), calibration=info.camera)
