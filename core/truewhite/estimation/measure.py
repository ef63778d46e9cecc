"""Choosing an estimator, and turning its answer into an Estimate."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from truewhite.color import Array
from truewhite.color.temperature import temperature_to_xy, xy_to_temperature
from truewhite.color.xyz import D65, xy_to_xyz, xyz_to_xy
from truewhite.correction.taste import to_taste
from truewhite.errors import TruewhiteError
from truewhite.estimation import statistics
from truewhite.estimation.chroma import within_primaries
from truewhite.estimation.grayness_index import grayness_index
from truewhite.estimation.sample import Sample
from truewhite.results import Estimate
from truewhite.settings import VARIANTS, AssignedLight, Settings

_Estimator = Callable[[Sample], Array | None]
_FEWEST_USABLE = 0.005  # of the sample; fewer are stray pixels along the edges of clipped areas

ESTIMATORS: dict[str, _Estimator] = {
    "grey-world": statistics.grey_world,
    "white-patch": statistics.white_patch,
    "shades-of-grey": statistics.shades_of_grey,
    "grey-edge": statistics.grey_edge,
    "grey-edge-2": statistics.second_order_grey_edge,
    "grayness-index": grayness_index,
}
_ASSUMED = "taken to have been shot with the same white balance setting as the reference"


class CameraOffset(NamedTuple):
    """A camera that `truewhite calibrate` has met."""

    name: str
    gains: tuple[float, float]  # on the red and the blue of `auto`'s light


def estimate_light(
    sample: Sample, settings: Settings, body: CameraOffset | None = None, later_frames: Sequence[Sample] = ()
) -> Estimate:
    """The light of a photo. For a grey rectangle or a chart, the sample must be of its greys."""
    given = settings.given
    found = _convert_assigned_light(given, sample) if given else _found(sample, settings, body, later_frames)
    light = np.array(found.illuminant)
    if given and given.applied:
        applied = within_primaries(sample.calibration.light(np.array(given.applied)))
    else:
        applied = to_taste(light, sample, settings)
    return found if np.allclose(applied / applied[1], light) else replace(found, applied=_numbers(applied))


def _found(
    sample: Sample, settings: Settings, body: CameraOffset | None, later_frames: Sequence[Sample]
) -> Estimate:
    if settings.temperature is not None:
        return _describe(
            _recorded(temperature_to_xy(settings.temperature, settings.tint or 0.0), sample),
            sample,
            "temperature",
        )
    if settings.grey is not None or settings.method == "chart":
        if sample.usable.mean() < 0.1:
            raise TruewhiteError("the grey rectangle is clipped, black or transparent")
        return _describe(statistics.grey_world(sample), sample, "grey" if settings.grey else "chart")

    method, note = settings.method, None
    if method == "as-shot":
        if sample.as_shot is not None:
            return _describe(sample.as_shot, sample, method)
        method, note = "auto", "no believable as-shot white balance: estimated the light"
    if sample.usable.mean() < _FEWEST_USABLE:
        return _no_answer(sample, "no usable pixels")
    model = Path(settings.model) if settings.model else None
    if method in VARIANTS:
        from truewhite.estimation.published import light_by

        return _describe(light_by(method, [sample, *later_frames], model), sample, method)
    if method == "auto":
        from truewhite.estimation.auto import learned

        guess = learned(sample, model)
        light = guess.light * (body.gains[0], 1, body.gains[1]) if body else guess.light
        estimate = _describe(light, sample, method, note)
        return replace(estimate, uncertainty=guess.uncertainty, calibration=body.name if body else None)
    found = ESTIMATORS[method](sample)
    if found is None:
        return _no_answer(sample, f"no detail for {method} to go by")
    return _describe(found, sample, method)


def kind_of_file(is_raw: bool, matrix_is_unknown: bool) -> str:
    """A chromaticity means the same only in files of one kind."""
    return "rendered" if not is_raw else "no matrix" if matrix_is_unknown else "sensor"


def _convert_assigned_light(given: AssignedLight, sample: Sample) -> Estimate:
    calibration, as_shot = sample.calibration, sample.as_shot
    is_alike = given.origin in (None, kind_of_file(sample.is_raw, calibration.matrix_is_unknown))
    if sample.is_raw and is_alike and given.light:
        light = _recorded(np.array(given.light), sample)
    elif given.cast is None or as_shot is None:
        raise TruewhiteError(
            "the reference is another kind of file, and one of them has no as-shot white balance"
        )
    elif sample.is_raw:
        cast = np.linalg.solve(calibration.balanced_to_xyz(as_shot), xy_to_xyz(np.array(given.cast)))
        light = within_primaries(as_shot * cast)
    else:
        light = within_primaries(calibration.light(np.array(given.cast)))
    estimate = _describe(light, sample, given.method, None if is_alike else _ASSUMED)
    return replace(estimate, uncertainty=given.uncertainty, group=given.group, calibration=given.calibration)


def _recorded(xy: Array, sample: Sample) -> Array:
    light = sample.calibration.light(xy)
    if light.min() <= 0:
        raise TruewhiteError("that temperature and tint lie outside this file's range of colours")
    return light


def _no_answer(sample: Sample, reason: str) -> Estimate:
    if sample.as_shot is None:
        daylight = sample.calibration.light(xyz_to_xy(D65))
        return _describe(
            daylight, sample, "daylight", f"{reason} and no as-shot white balance: used daylight"
        )
    kept = "the as-shot white balance" if sample.is_raw else "its colours"
    return _describe(sample.as_shot, sample, "as-shot", f"{reason}: kept {kept}")


def _describe(light: Array, sample: Sample, method: str, note: str | None = None) -> Estimate:
    x, y = (float(value) for value in sample.calibration.chromaticity(light))
    temperature, tint = xy_to_temperature((x, y))
    return Estimate(method, _numbers(light), (x, y), temperature, tint, note=note)


def _numbers(light: Array) -> tuple[float, float, float]:
    red, green, blue = (float(value) for value in light / light[1])
    return red, green, blue
