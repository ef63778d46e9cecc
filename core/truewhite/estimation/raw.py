"""`auto` for RAW files: the histograms, what the picture shows, and what the camera recorded."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.estimation.camera_hints import doubt_from_camera, kept_near_camera, likelihood_of_settings
from truewhite.estimation.chroma import NODES, bell_around
from truewhite.estimation.histograms import belief_on_grid, light_in_file, median_light
from truewhite.estimation.measurement import Measurement
from truewhite.estimation.mixed_light import Scene, find_two_lights
from truewhite.estimation.model import FEATURES, name_of_model, run, run_scene
from truewhite.estimation.mood import mood_of
from truewhite.estimation.raw_thumbnail import developed_for_daylight, thumbnail_of
from truewhite.estimation.sample import Sample

# docs/accuracy.md says what these were chosen on.
_SHARED_DOUBT = 0.8  # how much of the histograms' spread is added to the vote's
_WIDENING = np.array([1, 2])  # between green and magenta, the histograms know better
_VAGUE = (0.10, 0.17)  # from the first spread to the second, the vote comes to count for nothing
_UNKNOWN_BODY = 2.0  # degrees: no picture shows how far a body is from its matrix
_WITH_VOTE = 3.0  # in its place, as the product of two beliefs is narrower


def estimate(sample: Sample, model: Path | None = None) -> Measurement:
    thumbnail = thumbnail_of(sample)
    picture = developed_for_daylight(thumbnail)
    seen = run_scene(picture, None)
    inputs = {name: planes[None] for name, planes in zip(FEATURES, seen.features, strict=True)}
    inputs["thumbnail"] = thumbnail.transpose(2, 0, 1)[None]
    probabilities, *vote = run("sensor", [sample], model, **inputs)
    if vote:
        found = summarise(_with_vote(probabilities, *vote), sample, _WITH_VOTE)
    else:  # a model from `truewhite train` has only the histograms
        found = summarise(probabilities, sample)
    assert found.light is not None
    mood = mood_of(picture, seen, found.light, sample.info)
    two_lights = find_two_lights(Scene.of_raw(thumbnail, found.light, seen.features, sample.info))
    return replace(found, model=name_of_model("sensor", model), mood=mood, two_lights=two_lights)


def summarise(probabilities: Array, sample: Sample, least_uncertainty: float = _UNKNOWN_BODY) -> Measurement:
    """One light and its uncertainty, from the picture's probability for each light on the chroma grid."""
    belief = belief_on_grid(probabilities * likelihood_of_settings(sample.info), sample.info)
    chroma = kept_near_camera(median_light(belief.probabilities), belief.probabilities, sample.info)
    light = light_in_file(chroma, sample)
    uncertainty = float(np.hypot(belief.uncertainty_of(light), least_uncertainty))
    uncertainty = max(uncertainty, doubt_from_camera(light, sample.info))
    return Measurement("auto", light, uncertainty=uncertainty, belief=belief)


def _with_vote(histograms: Array, light: Array, spread: Array) -> Array:
    """Both go by the same colours. Where those leave the light open, two answers settle no more than one."""
    doubt = np.sqrt(histograms @ (NODES - histograms @ NODES) ** 2)
    vote = bell_around(light, _WIDENING * np.hypot(spread, _SHARED_DOUBT * doubt))
    return np.asarray(histograms * vote ** np.interp(np.sqrt(spread[0] * doubt[0]), _VAGUE, (1, 0)))
