"""From the histograms' probability for each light on the chroma grid, to one light."""

from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.estimation.chroma import NODES, STEP, clip_to_gamut, from_chroma, to_working_space
from truewhite.estimation.measurement import FINEST, Belief, Measurement
from truewhite.estimation.model import name_of_model, run
from truewhite.estimation.sample import Sample
from truewhite.formats.info import PhotoInfo

_CARD_SPREAD = (1.0, 2.0)  # degrees between its colours, at which a frame is surely a card, and surely not
_WHITE = int(np.abs(NODES).sum(axis=1).argmin())
_DIRECTIONS = NODES / np.maximum(np.linalg.norm(NODES, axis=1, keepdims=True), 1e-9)


def estimate(sample: Sample, model: Path | None) -> Measurement:
    """For a rendered picture, by the user's own model of histograms."""
    belief = belief_on_grid(run("rendered", [sample], model)[0], sample.info)
    light = light_in_file(median_light(belief.probabilities), sample)
    name = name_of_model("rendered", model)
    return Measurement("auto", light, uncertainty=belief.uncertainty_of(light), belief=belief, model=name)


def belief_on_grid(probabilities: Array, info: PhotoInfo) -> Belief:
    probabilities = probabilities / probabilities.sum()
    is_centred_on_white = np.linalg.norm(probabilities @ _DIRECTIONS) <= probabilities[_WHITE]
    lights = from_chroma(NODES) @ np.linalg.inv(to_working_space(info)).T
    return Belief(lights, probabilities, bool(is_centred_on_white))


def light_in_file(chroma: Array, sample: Sample) -> Array:
    light = np.linalg.solve(to_working_space(sample.info), from_chroma(chroma))
    return refined_on_card(clip_to_gamut(light), sample)


def refined_on_card(light: Array, sample: Sample) -> Array:
    """Where the model takes a frame of one colour for a grey card, the card is more exact than its grid."""
    colors = sample.rgb[sample.usable]
    card = colors.mean(axis=0)
    share = np.interp(angular_error(card, light), (FINEST / 2, FINEST), (1, 0))
    if share:
        share *= np.interp(np.percentile(angular_error(colors, card), 90), _CARD_SPREAD, (1, 0))
    return np.asarray(light ** (1 - share) * card**share)


def median_light(belief: Array) -> Array:
    """The chroma with the least expected distance to the truth, by Weiszfeld's method."""
    chroma: Array = belief @ NODES
    for _ in range(10):
        weights = belief / np.sqrt(((NODES - chroma) ** 2).sum(axis=1) + STEP[0] ** 2)
        chroma = weights @ NODES / weights.sum()
    return chroma
