"""`auto` for rendered pictures: what the scene model proposes, weighed against the histograms' belief.

The two err differently. The scene model knows a face from a wall, but sees colour only coarsely. The
histograms count the colours of edges and highlights, but cannot tell what they belong to.
"""

from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.estimation.chroma import (
    COLUMNS,
    NODES,
    ORIGIN,
    ROWS,
    STEP,
    clip_to_gamut,
    from_chroma,
    to_working_space,
)
from truewhite.estimation.histograms import refined_on_card
from truewhite.estimation.measurement import Belief, Chances, Measurement, chance_of
from truewhite.estimation.mixed_light import Scene, find_two_lights
from truewhite.estimation.mixing import Mixing
from truewhite.estimation.model import name_of_model, run, run_scene
from truewhite.estimation.sample import FEWEST_USABLE, Sample
from truewhite.estimation.thumbnail import thumbnail_and_sample
from truewhite.estimation.toning import chance_of_toning
from truewhite.formats.picture import Picture

# docs/accuracy.md says what these were chosen on.
_WIDENING = 2.5  # of the scene model's spread, which it learned on photos that it knew
_STRAY_BELIEF = 1e-3  # added to the histograms' belief in each light, so that they can rule none out
# The log-odds of a cast: the weights of the scene model's and of the histograms' own, and an offset.
_SAY_IN_CAST = (0.6, 0.18, -0.25)
_MORE_MISSES = 0.7  # in log-odds: it misses twice as often on photos that it does not know
_TRUST_IN_TONING = 0.6  # enough to leave the picture alone, but not always to keep quiet about it
_ENOUGH = 0.96  # of the belief, which is too narrow, to hold the true light nine times in ten
_AROUND = np.mgrid[-6:6:25j, -6:6:25j].reshape(2, -1).T  # the lights that are considered, in spreads
_PRIOR = (1 + (_AROUND**2).sum(axis=1) / 4) ** -3  # Student's t, as in training
_STEPS_FROM_WHITE = np.linalg.norm(NODES / STEP, axis=1)
_IS_WHITE, _IS_BESIDE_WHITE = _STEPS_FROM_WHITE < 0.5, np.abs(_STEPS_FROM_WHITE - 2) < 0.5


def estimate(picture: Picture | Sample, model: Path | None = None) -> Measurement | None:
    """None if the picture has nothing to go by."""
    thumbnail, sample = thumbnail_and_sample(picture)
    has_histograms = sample.usable.mean() >= FEWEST_USABLE
    if not (has_histograms or _has_two_channels(thumbnail)):
        return None
    proposed, mix, veil, spread, cast_odds, miss_odds, features = run_scene(thumbnail, model)
    histograms = run("rendered", [sample], None)[0] if has_histograms else np.full(len(NODES), 1 / len(NODES))
    candidates = proposed + _WIDENING * spread * _AROUND
    probabilities = _PRIOR * (_belief_at(candidates, _given_a_cast(histograms)) + _STRAY_BELIEF)
    probabilities /= probabilities.sum()
    to_srgb, to_file = (np.linalg.inv(to_working_space(each.info)) for each in (sample, picture))
    light = clip_to_gamut(to_srgb @ from_chroma(probabilities @ candidates))
    light = refined_on_card(light, sample) if has_histograms else light
    light = clip_to_gamut(to_file @ np.linalg.solve(to_srgb, light))

    white = np.clip(histograms[_IS_WHITE].sum(), 0.01, 0.99)
    has_cast = chance_of(np.dot(_SAY_IN_CAST, (cast_odds, np.log((1 - white) / white), 1)))
    has_cast *= 1 - _TRUST_IN_TONING * chance_of_toning(thumbnail)
    lights = np.vstack([from_chroma(candidates) @ to_file.T, np.ones(3)])
    probabilities = np.append(has_cast * probabilities, 1 - has_cast)
    belief = Belief(lights, probabilities, is_centred_on_white=False, enough=_ENOUGH)
    has_palette = isinstance(picture, Picture) and picture.indices is not None  # it could hold no map
    return Measurement(
        "auto",
        light,
        uncertainty=belief.uncertainty_of(light),
        belief=belief,
        model=name_of_model("scene", model),
        mixing=Mixing.of(*mix.ravel(), *veil),
        chances=Chances(has_cast, chance_of(miss_odds + _MORE_MISSES)),
        two_lights=None
        if has_palette
        else find_two_lights(Scene.of_picture(thumbnail, features, picture.info)),
    )


def _has_two_channels(thumbnail: Array) -> bool:
    """Deep water leaves no red, and so no pixel for the histograms. Green and blue still tell a lot."""
    middle = np.median(thumbnail, axis=2)
    return bool(((middle > 0.1) & (middle < 0.95)).mean() > 0.2)


def _given_a_cast(belief: Array) -> Array:
    """Without its peak at white, which is a vote for no cast at all, and would shrink a real one."""
    return np.where(_STEPS_FROM_WHITE < 1.5, np.minimum(belief, belief[_IS_BESIDE_WHITE].max()), belief)


def _belief_at(lights: Array, belief: Array) -> Array:
    """Between the nodes of the grid it is interpolated, and past its edges it is that of the edge."""
    across, down = np.clip((lights - ORIGIN) / STEP, 0, (COLUMNS - 1.001, ROWS - 1.001)).T
    node, right, lower = down.astype(int) * COLUMNS + across.astype(int), across % 1, down % 1
    above, below = (belief[row] * (1 - right) + belief[row + 1] * right for row in (node, node + COLUMNS))
    return np.asarray(above * (1 - lower) + below * lower)
