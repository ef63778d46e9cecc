"""Measuring a photo's light in the way that the user asked for. What is done about it is decided later."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import cast

import numpy as np

from truewhite import estimation
from truewhite.checks import Rectangle
from truewhite.color import Array
from truewhite.color.temperature import temperature_to_xy
from truewhite.errors import TruewhiteError
from truewhite.estimation.measurement import Measurement
from truewhite.estimation.methods import METHODS
from truewhite.estimation.options import Finding
from truewhite.estimation.sample import FEWEST_USABLE, Grid, Sample
from truewhite.estimation.sampling import sample_photo
from truewhite.estimation.statistics import grey_world
from truewhite.formats.info import PhotoInfo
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
    if finding.is_auto:
        return estimation.auto.estimate(photo, finding) or Measurement("auto", None, _NO_PIXELS)
    if finding.grey or not method.estimator:
        assert not isinstance(photo, Sample)
        if finding.grey and finding.second_grey:
            return _from_two_greys(photo, finding.grey, finding.second_grey)
        if finding.grey:
            return Measurement("grey", _mean_color(sample_photo(photo, finding.grey)))
        return estimation.chart.greys_of(photo).measurement()

    grid = Grid(method.sample_side, method.sample_side)
    sample = photo if isinstance(photo, Sample) else sample_photo(photo, grid=grid)
    if sample.usable.mean() < FEWEST_USABLE:
        return Measurement(finding.method, None, _NO_PIXELS)
    estimator = resolve_name(method.estimator)
    if method.has_model:
        return cast(Measurement, estimator([sample, *later_frames], finding.model))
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


def _from_two_greys(photo: Photo, *rectangles: Rectangle) -> Measurement:
    width, height = photo.size
    greys = [
        estimation.mixed_light.Grey(
            ((x + w / 2) / width, (y + h / 2) / height), _mean_color(sample_photo(photo, (x, y, w, h)))
        )
        for x, y, w, h in rectangles
    ]
    found = estimation.mixed_light.from_two_greys(photo, greys)
    return Measurement("grey", found.overall, two_lights=found)


def _mean_color(grey: Sample) -> Array:
    if grey.usable.mean() < 0.1:
        raise TruewhiteError("the grey rectangle is blown out, black or transparent; choose a mid-grey area")
    return grey_world(grey)
