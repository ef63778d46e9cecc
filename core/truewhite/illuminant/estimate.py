"""Choosing an estimator, and turning its answer into an Estimate."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from truewhite.color import Array
from truewhite.color.temperature import temperature_to_xy, xy_to_temperature
from truewhite.color.xyz import D65, xyz_to_xy
from truewhite.errors import TruewhiteError
from truewhite.illuminant import statistics
from truewhite.illuminant.grayness_index import grayness_index
from truewhite.illuminant.sample import Sample
from truewhite.results import Estimate
from truewhite.settings import Settings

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


def estimate_light(sample: Sample, settings: Settings) -> Estimate:
    """The light of a photo. With a grey rectangle in `settings`, the sample must be of that rectangle."""
    if settings.temperature is not None:
        light = sample.calibration.light(temperature_to_xy(settings.temperature, settings.tint or 0.0))
        if light.min() <= 0:
            raise TruewhiteError("that temperature and tint lie outside this file's range of colours")
        return _describe(light, sample, "temperature")
    if settings.grey is not None:
        if sample.usable.mean() < 0.1:
            raise TruewhiteError("the grey rectangle is clipped, black or transparent")
        return _describe(statistics.grey_world(sample), sample, "grey")

    method, note = settings.method, None
    if method == "as-shot":
        if sample.as_shot is not None:
            return _describe(sample.as_shot, sample, method)
        method, note = "auto", "no believable as-shot white balance: estimated the light"
    if sample.usable.mean() < _FEWEST_USABLE:
        return _no_answer(sample, "no usable pixels")
    if method == "auto":
        from truewhite.illuminant.learned import learned  # the other methods start faster without its runtime

        guess = learned(sample, Path(settings.model) if settings.model else None)
        return replace(_describe(guess.light, sample, method, note), uncertainty=guess.uncertainty)
    found = ESTIMATORS[method](sample)
    if found is None:
        return _no_answer(sample, f"no detail for {method} to go by")
    return _describe(found, sample, method)


def _no_answer(sample: Sample, reason: str) -> Estimate:
    if sample.as_shot is None:
        daylight = sample.calibration.light(xyz_to_xy(D65))
        return _describe(
            daylight, sample, "daylight", f"{reason} and no as-shot white balance: used daylight"
        )
    kept = "the as-shot white balance" if sample.is_sensor else "its colours"
    return _describe(sample.as_shot, sample, "as-shot", f"{reason}: kept {kept}")


def _describe(light: Array, sample: Sample, method: str, note: str | None = None) -> Estimate:
    red, green, blue = (float(value) for value in light / light[1])
    x, y = (float(value) for value in sample.calibration.chromaticity(light))
    temperature, tint = xy_to_temperature((x, y))
    return Estimate(method, (red, green, blue), (x, y), temperature, tint, note=note)
