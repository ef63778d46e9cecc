"""The part of a correction that no light describes, on random pictures and mixings."""

import json
from dataclasses import replace

import numpy as np
import pytest

import truewhite
from tests.helpers import decoded, difference, encoded, scene
from truewhite import Correction, Mixing
from truewhite.color.spaces import ADOBE_RGB, LINEAR_REC2020, SRGB
from truewhite.correction.apply import apply, apply_to_colors
from truewhite.correction.decide import convert_correction
from truewhite.formats.picture import Picture, space_encoding

SEEDS = range(8)


def correction_with(seed, veil=0.0):
    rng = np.random.default_rng(seed)
    across = rng.uniform(-0.2, 0.2, (3, 3))
    matrix = (np.eye(3) + across - across.mean(axis=1, keepdims=True)) * rng.uniform(0.88, 1.12)
    found = truewhite.find_correction(
        scene(), temperature=rng.uniform(3000, 12000), tint=rng.uniform(-40, 40)
    )
    return replace(found, mixing=Mixing.of(*matrix.ravel(), *rng.uniform(0, veil, 3)))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_light_comes_out_grey_and_blown_white_stays(seed):
    correction = correction_with(seed)
    grey, white = truewhite.apply(np.array([[0.1 * np.array(correction.light), np.ones(3)]]), correction)[0]
    assert np.ptp(grey) < 1e-6 < grey[0] and white == pytest.approx(1)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_veil_comes_out_black_and_blown_white_stays(seed):
    correction = correction_with(seed, veil=0.15)
    black, white = truewhite.apply(np.array([[correction.mixing.veil, np.ones(3)]]), correction)[0]
    assert black == pytest.approx(0, abs=1e-6) and white == pytest.approx(1)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_colour_space_gets_the_same_colours(seed):
    correction, linear = correction_with(seed, veil=0.01), scene(seed=seed)
    wanted = truewhite.apply(linear, correction).clip(0, 1)
    for space in (SRGB, ADOBE_RGB, LINEAR_REC2020):
        picture = Picture(encoded(linear, np.uint16, space), space_encoding(space), 65535)
        own = convert_correction(correction, picture.info)
        by_colors = apply_to_colors(space.curve.decode(picture.pixels / 65535), picture, own)
        assert difference((by_colors @ SRGB.from_xyz().T).clip(0, 1), wanted) < 0.05
        assert difference(decoded(apply(picture, own).pixels, space).clip(0, 1), wanted) < 0.05


def test_colours_outside_srgb_are_not_cut():
    correction, colors = correction_with(0, veil=0.01), np.array([[[-0.1, 0.4, 0.05], [3.0, 2.0, -0.2]]])
    black, whole, half = (truewhite.apply(share * colors, correction) for share in (0, 1, 0.5))
    assert whole.min() < -0.05 and whole.max() > 2
    assert half == pytest.approx((black + whole) / 2, abs=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_strength_goes_from_nothing_to_all(seed):
    correction, linear = correction_with(seed, veil=0.01), scene(seed=seed)
    changes = [difference(truewhite.apply(linear, correction.scaled(s)), linear) for s in (0, 0.3, 0.6, 1)]
    assert correction.scaled(0).does_nothing and correction.scaled(1).mixing == correction.mixing
    assert changes[0] == 0 and changes == sorted(changes)
    assert not correction.with_light((1, 1, 1)).does_nothing


def test_json_keeps_the_mixing_and_refuses_a_damaged_one():
    correction = correction_with(1, veil=0.1)
    assert Correction.from_json(correction.to_json()) == correction
    stored = json.loads(correction.to_json())
    mixing = stored["mixing"]
    for damaged in (
        None,
        {},
        mixing | {"veil": [0, 1, 0]},
        mixing | {"matrix": [[1, 1, 1]] * 3},
        mixing | {"veil": [0]},
    ):
        with pytest.raises(truewhite.TruewhiteError, match="damaged"):
            Correction.from_json(json.dumps(stored | {"mixing": damaged}))
