"""`auto`: a model's belief about the light, weighed against the as-shot value and turned into one answer."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.estimation.chroma import (
    NODES,
    STEP,
    from_chroma,
    to_chroma,
    to_working_space,
    within_primaries,
)
from truewhite.estimation.model import belief_about
from truewhite.estimation.sample import Sample

# docs/accuracy.md says what these were chosen on.
_AS_SHOT_SPREAD = np.array([0.14, 0.04])  # in chroma: how far a camera's good auto is from the truth
_AS_SHOT_ODDS = 3.0  # how much likelier a light is for being the as-shot one
_UNKNOWN_BODY = 2.0  # degrees: no picture shows how far a body is from its matrix
_FINEST = 1.0  # degrees: half a step of the grid, within which a belief says nothing
_CARD_SPREAD = (1.0, 2.0)  # degrees between its colours, at which a frame is surely a card, and surely not
_DOUBT = (0.9, 1.8)  # the uncertainty over a cast's size, at which all of it is removed, and none
_WHITE = int(np.abs(NODES).sum(axis=1).argmin())
_DIRECTIONS = NODES / np.maximum(np.linalg.norm(NODES, axis=1, keepdims=True), 1e-9)


@dataclass(frozen=True, eq=False)
class Guess:
    light: Array  # in the sample's RGB
    uncertainty: float  # degrees


def learned(sample: Sample, model: Path | None = None) -> Guess:
    return decide(belief_about(sample, model), sample)


def decide(belief: Array, sample: Sample) -> Guess:
    to_working = to_working_space(sample.calibration, sample.is_raw)
    to_file = np.linalg.inv(to_working)
    if sample.is_raw and sample.as_shot is not None:
        belief = belief * _likelihood(to_working @ sample.as_shot)
    belief = belief / belief.sum()
    candidates = from_chroma(NODES) @ to_file.T

    def guess(light: Array) -> Guess:
        angles = angular_error(candidates, light)
        order = np.argsort(angles)
        return Guess(light, max(float(np.interp(0.9, np.cumsum(belief[order]), angles[order])), _FINEST))

    best = guess(_refined_on_card(within_primaries(to_file @ from_chroma(_median(belief))), sample))
    if sample.is_raw:
        return Guess(best.light, float(np.hypot(best.uncertainty, _UNKNOWN_BODY)))
    # Spoiling a good picture is worse than leaving a cast, so a cast that is in doubt is removed in part.
    doubt = best.uncertainty / max(float(angular_error(best.light, np.ones(3))), 1e-9)
    is_white = np.linalg.norm(belief @ _DIRECTIONS) <= belief[_WHITE]  # then the median is exactly there
    return guess(best.light ** (0 if is_white else np.interp(doubt, _DOUBT, (1, 0))))


def _refined_on_card(light: Array, sample: Sample) -> Array:
    """Where the model takes a frame of one colour for a grey card, the card is more exact than its grid."""
    colors = sample.rgb[sample.usable]
    card = colors.mean(axis=0)
    share = np.interp(angular_error(card, light), (_FINEST / 2, _FINEST), (1, 0))
    if share:
        share *= np.interp(np.percentile(angular_error(colors, card), 90), _CARD_SPREAD, (1, 0))
    return np.asarray(light ** (1 - share) * card**share)


def _likelihood(as_shot: Array) -> Array:
    """Of an as-shot value that is either close to the truth or says nothing about it, for each light.

    It decides between lights that the picture allows, and counts for nothing where the picture rules it out.
    """
    distance = (((NODES - to_chroma(np.maximum(as_shot, 1e-6))) / _AS_SHOT_SPREAD) ** 2).sum(axis=1)
    return np.asarray(1 + _AS_SHOT_ODDS * np.exp(-distance / 2))


def _median(belief: Array) -> Array:
    """The chroma with the least expected distance to the truth, by Weiszfeld's method."""
    chroma: Array = belief @ NODES
    for _ in range(10):
        weights = belief / np.sqrt(((NODES - chroma) ** 2).sum(axis=1) + STEP[0] ** 2)
        chroma = weights @ NODES / weights.sum()
    return chroma
