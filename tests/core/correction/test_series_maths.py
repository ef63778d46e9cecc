import numpy as np
import pytest

from truewhite.correction import series
from truewhite.estimation.camera_offset import fit_offset
from truewhite.estimation.chroma import ERROR_SPREAD


def estimates(truth, seed, degrees=2.0):
    noise = np.random.default_rng(seed).normal(0, degrees * ERROR_SPREAD, np.shape(truth))
    return truth + noise, np.full(len(truth), degrees)


def test_the_sure_count_for_more_and_a_stray_for_little():
    assert series.pooled_light(np.array([(0, 0), (0.05, 0)]), np.array([2, 8]))[0] < 0.005
    assert series.pooled_light(np.array([(0, 0)] * 5 + [(1, 0)]), np.full(6, 3))[0] < 0.01


@pytest.mark.parametrize("seed", range(5))
def test_smoothing_has_no_flicker_and_no_lag_and_keeps_a_jump(seed):
    truth = np.linspace((0, 0), (0.6, -0.05), 300)
    truth[200:] += (0.3, 0)
    lights, uncertainty = estimates(truth, seed, 0.6)
    lights[77] += 0.4  # someone passes
    parts = series.split_at_jumps(lights)
    assert parts == [slice(0, 200), slice(200, 300)]
    misses = (
        np.concatenate([series.smoothed_lights(lights[part], uncertainty[part]) for part in parts]) - truth
    )
    assert np.abs(misses).max() < 0.015
    assert np.median(np.abs(np.diff(misses[:, 0]))) < np.median(np.abs(np.diff((lights - truth)[:, 0]))) / 10


def test_a_fast_fade_is_no_jump():
    lights = np.r_[np.zeros((40, 2)), np.linspace((0, 0), (0.6, 0), 20), np.full((40, 2), (0.6, 0))]
    assert series.split_at_jumps(lights) == [slice(0, 100)]


@pytest.mark.parametrize("count", [1, 2, 3, 6])
def test_a_steady_light_comes_back_as_it_is(count):
    lights, uncertainty = np.full((count, 2), (0.3, -0.1)), np.arange(1.0, count + 1)
    assert series.split_at_jumps(lights) == [slice(0, count)]
    assert series.smoothed_lights(lights, uncertainty) == pytest.approx(lights)
    assert series.pooled_light(lights, uncertainty) == pytest.approx(lights[0])


def test_an_offset_is_found_despite_strays_and_held_back_on_thin_evidence():
    offset = np.array([0.06, -0.02])
    misses, uncertainty = estimates(np.tile(offset, (100, 1)), 0)
    misses[:10] += 0.5
    assert fit_offset(misses, uncertainty) == pytest.approx(offset, rel=0.15)
    assert 0 < fit_offset(offset[None], np.array([6.0]))[0] < offset[0] / 3


def test_one_sure_frame_does_not_outvote_two_that_agree():
    assert series.pooled_light(np.array([(0.7, 0), (0.7, 0), (0, 0)]), np.array([8, 8, 2]))[0] > 0.6
