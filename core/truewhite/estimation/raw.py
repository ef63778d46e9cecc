"""`auto` for RAW files: the histograms, what the picture shows, and what the camera recorded."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.estimation.camera_hints import kept_near_camera, likelihood_of_settings
from truewhite.estimation.chroma import NODES, bell_around
from truewhite.estimation.histograms import belief_on_grid, light_in_file, median_light
from truewhite.estimation.measurement import Measurement
from truewhite.estimation.model import FEATURES, name_of_model, run, run_scene
from truewhite.estimation.mood import mood_of
from truewhite.estimation.raw_thumbnail import developed_for_daylight, thumbnail_of
from truewhite.estimation.sample import Sample

# docs/accuracy.md says what these were chosen on.
_SHARED_DOUBT = 0.8  # how much of the histograms' spread is added to the vote's
_VAGUE = (0.08, 0.16)  # the spreads at which the vote counts in full, and only repeats what lights are usual
_UNKNOWN_BODY = 3.0  # degrees: no picture shows how far a body is from its matrix


def estimate(sample: Sample, model: Path | None = None) -> Measurement:
    thumbnail = thumbnail_of(sample)
    picture = developed_for_daylight(thumbnail)
    seen = run_scene(picture, None)
    features = {name: planes[None] for name, planes in zip(FEATURES, seen.features, strict=True)}
    probabilities, *vote = run(
        "sensor", [sample], model, thumbnail=thumbnail.transpose(2, 0, 1)[None], **features
    )
    if vote:  # a model from `truewhite train` has only the histograms
        probabilities = _with_vote(probabilities, *vote)
    return replace(
        summarise(probabilities, sample), model=name_of_model("sensor", model), mood=mood_of(picture, seen)
    )


def summarise(probabilities: Array, sample: Sample) -> Measurement:
    """One light and its uncertainty, from the picture's probability for each light on the chroma grid."""
    belief = belief_on_grid(probabilities * likelihood_of_settings(sample.info), sample.info)
    chroma = kept_near_camera(median_light(belief.probabilities), belief.probabilities, sample.info)
    light = light_in_file(chroma, sample)
    return Measurement(
        "auto", light, uncertainty=float(np.hypot(belief.uncertainty_of(light), _UNKNOWN_BODY)), belief=belief
    )


def _with_vote(histograms: Array, light: Array, spread: Array) -> Array:
    """Both go by the same colours. Where those leave the light open, two answers settle no more than one."""
    doubt = np.sqrt(histograms @ (NODES - histograms @ NODES) ** 2)
    vote = bell_around(light, np.hypot(spread, _SHARED_DOUBT * doubt))
    return np.asarray(histograms * vote ** np.interp(spread[0], _VAGUE, (1, 0)))
