"""`auto` for a RAW file under a light far from any lamp's, such as deep water or a coloured LED.

Such a light lies off the models' grid. But a change of light only scales a sensor's channels, so the picture
is scaled until it looks lit by daylight, measured there, and the answer is scaled back.
docs/accuracy.md says what the limits were chosen on. Distances are in chroma, from a box around all lamps.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.estimation import raw
from truewhite.estimation.camera_hints import is_outdoors
from truewhite.estimation.chroma import clip_to_gamut, from_chroma, to_chroma, to_working_space
from truewhite.estimation.estimate import UNSURE
from truewhite.estimation.measurement import Measurement
from truewhite.estimation.sample import DARK, EMPTY, FEWEST_USABLE, PUREST, Sample
from truewhite.formats.info import PhotoInfo, as_rgb

_LAMPS = np.array([[-0.35, -0.1], [1.9, 0.1]])  # two corners: from the blue hour to a candle
_NEAR = 0.4  # within this lie the pale things that a lamp shines on
_FAR = (0.8, 1.0)  # under a lamp, a few surfaces in a thousand get beyond the first, and hardly any further
_USUAL_SCENE = from_chroma(np.array([0.25, 0]))  # the mean colour of a picture in daylight


def estimate(sample: Sample, model: Path | None) -> Measurement | None:
    """None if the light may be an ordinary one."""
    wider = _with_pure_colors(sample)
    if is_outdoors(sample.info) or wider.usable.mean() < FEWEST_USABLE:
        return None
    colors = wider.rgb[wider.usable]
    palest, usual = np.percentile(_from_lamps(colors, sample.info), (10, 50))
    if palest < _NEAR or usual < _FAR[0]:
        return None
    plain = raw.estimate(sample, model) if sample.usable.mean() >= FEWEST_USABLE else None
    if plain and _is_surely_a_lamp(plain, sample.info):  # such as a spotlight on a blue stage
        return None

    gains = np.linalg.solve(to_working_space(sample.info), _USUAL_SCENE) / colors.mean(axis=0)
    found = raw.estimate(_scaled(wider, gains), model)
    assert found.light is not None and found.uncertainty and found.belief and found.two_lights
    light = clip_to_gamut(found.light / gains)
    # Near the limit, the frame may yet be filled by something very colourful.
    apart = float(angular_error(plain.light, light)) if plain and plain.light is not None else 0.0
    doubt = np.interp(usual, _FAR, (apart, 0.0))
    return replace(
        found,
        light=light,
        uncertainty=max(found.uncertainty, float(doubt)),
        belief=replace(found.belief, lights=found.belief.lights / gains),
        two_lights=found.two_lights._replace(overall=found.two_lights.overall / gains),
    )


def _from_lamps(colors: Array, info: PhotoInfo) -> Array:
    working = colors @ to_working_space(info).T
    chroma = to_chroma(np.maximum(working, PUREST * np.abs(working).max(axis=-1, keepdims=True)))
    return np.asarray(np.linalg.norm(chroma - chroma.clip(*_LAMPS), axis=-1))


def _is_surely_a_lamp(found: Measurement, info: PhotoInfo) -> bool:
    assert found.light is not None and found.uncertainty
    return found.uncertainty < UNSURE and bool(_from_lamps(found.light, info) < _NEAR)


def _with_pure_colors(sample: Sample) -> Sample:
    """A sample leaves out the colours that lack a channel. Under such a light, that may be all of them."""
    strongest = sample.rgb.max(axis=2)
    floor = np.maximum(PUREST * strongest, EMPTY)
    is_lit = (strongest > 4 * DARK) & (strongest < 0.95)  # neither noise nor clipped
    usable = sample.usable | (is_lit & (sample.rgb.min(axis=2) <= floor))
    return replace(sample, rgb=np.maximum(sample.rgb, PUREST * strongest[..., None]), usable=usable)


def _scaled(sample: Sample, gains: Array) -> Sample:
    """Of the camera's settings, only a white balance that was set for such a light still tells anything."""
    info, as_shot = sample.info, np.array(sample.info.untouched)
    kept = as_rgb(as_shot * gains) if _from_lamps(as_shot, info) > _NEAR else None
    return Sample(sample.rgb * gains, sample.usable, replace(info, as_shot=kept, flash_fired=None))
