"""`auto` by histograms: a model's belief about the light, weighed against the as-shot value."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.estimation.chroma import (
    NODES,
    STEP,
    clip_to_gamut,
    from_chroma,
    to_chroma,
    to_working_space,
)
from truewhite.estimation.measurement import FINEST, Belief, Measurement
from truewhite.estimation.model import name_of_model, run
from truewhite.estimation.sample import Sample

# docs/accuracy.md says what these were chosen on.
_AS_SHOT_SPREAD = np.array([0.14, 0.04])  # in chroma: how far a camera's good auto is from the truth
_AS_SHOT_ODDS = 3.0  # how much likelier a light is for being the as-shot one
_UNKNOWN_BODY = 2.0  # degrees: no picture shows how far a body is from its matrix
_CARD_SPREAD = (1.0, 2.0)  # degrees between its colours, at which a frame is surely a card, and surely not
_WHITE = int(np.abs(NODES).sum(axis=1).argmin())
_DIRECTIONS = NODES / np.maximum(np.linalg.norm(NODES, axis=1, keepdims=True), 1e-9)


def estimate(frames: Sequence[Sample], model: Path | None = None) -> Measurement:
    kind = "sensor" if frames[0].info.is_raw else "rendered"
    return replace(summarise(run(kind, frames[:1], model)[0], frames[0]), model=name_of_model(kind, model))


def summarise(probabilities: Array, sample: Sample) -> Measurement:
    """One light and its uncertainty, from the model's probability for each light on the chroma grid."""
    info, to_working = sample.info, to_working_space(sample.info)
    to_file = np.linalg.inv(to_working)
    if info.is_raw and info.as_shot is not None:
        probabilities = probabilities * _likelihood(to_working @ info.as_shot)
    probabilities = probabilities / probabilities.sum()
    is_centred_on_white = np.linalg.norm(probabilities @ _DIRECTIONS) <= probabilities[_WHITE]
    belief = Belief(from_chroma(NODES) @ to_file.T, probabilities, bool(is_centred_on_white))
    light = refined_on_card(clip_to_gamut(to_file @ from_chroma(_median(probabilities))), sample)
    uncertainty = np.hypot(belief.uncertainty_of(light), _UNKNOWN_BODY if info.is_raw else 0)
    return Measurement("auto", light, uncertainty=float(uncertainty), belief=belief)


def refined_on_card(light: Array, sample: Sample) -> Array:
    """Where the model takes a frame of one colour for a grey card, the card is more exact than its grid."""
    colors = sample.rgb[sample.usable]
    card = colors.mean(axis=0)
    share = np.interp(angular_error(card, light), (FINEST / 2, FINEST), (1, 0))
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
