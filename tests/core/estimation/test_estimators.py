from pkgutil import resolve_name

import numpy as np
import pytest

import truewhite
from scripts.simulate import with_cast
from tests.helpers import WARM, encoded, scene
from truewhite.color.difference import angular_error
from truewhite.estimation.methods import METHODS, VARIANTS

GAINS = np.array([1.3, 1.0, 0.6])
ESTIMATORS = [name for name, method in METHODS.items() if method.estimator and not method.has_model]


def test_every_method_on_offer_exists():
    assert {*ESTIMATORS, *VARIANTS, "auto", "as-shot", "chart"} == set(METHODS)
    assert all(callable(resolve_name(each.estimator)) for each in METHODS.values() if each.estimator)


@pytest.mark.parametrize("method", ESTIMATORS)
def test_a_grey_scene_gives_its_light_exactly(method):
    found = truewhite.estimate(scene()[..., 1:2] * GAINS, method=method)
    assert (found.method, found.note, found.uncertainty) == (method, None, None)
    assert found.illuminant == pytest.approx(GAINS, rel=1e-6)
    assert found.multipliers == pytest.approx(1 / GAINS, rel=1e-6)


@pytest.mark.parametrize("method", ESTIMATORS)
def test_exposure_and_rotation_do_not_matter(method):
    picture = scene(128, 128) * GAINS
    light = truewhite.estimate(picture, method=method).illuminant
    assert angular_error(light, GAINS) < 3.5
    for other in (picture / 8, np.rot90(picture)):
        assert angular_error(truewhite.estimate(other, method=method).illuminant, light) < 0.5


def test_each_estimator_follows_its_own_assumption():
    picture = np.full((64, 64, 3), (0.1, 0.2, 0.1))
    picture[16:32] = (0.6, 0.5, 0.4)
    mean, edge = picture.mean(axis=(0, 1)), (0.5, 0.3, 0.3)
    sixth = (picture**6).mean(axis=(0, 1)) ** (1 / 6)
    expected = {"grey-world": mean, "white-patch": (0.6, 0.5, 0.4), "shades-of-grey": sixth}
    for method, light in (expected | {"grey-edge": edge, "grey-edge-2": edge}).items():
        assert angular_error(truewhite.estimate(picture, method=method).illuminant, light) < 1e-4


def test_grayness_index_finds_the_grey_part():
    rng = np.random.default_rng(0)
    picture = rng.uniform(0.02, 0.5, (64, 64, 3)) * (1, 0.4, 0.2)
    picture[:16, :16] = rng.uniform(0.02, 0.5, (16, 16, 1))
    assert truewhite.estimate(picture * GAINS, method="grayness-index").illuminant == pytest.approx(GAINS)


@pytest.mark.parametrize("method", ESTIMATORS)
@pytest.mark.parametrize(
    "spoiler",
    [(1, 0.5, 0.5, 1), (1e-4, 4e-4, 2e-4, 1), (0.1, 0.8, 0.1, 0), (0, 0.7, 0, 1), (np.nan, 0.5, 0.1, 1)],
)
def test_clipped_black_and_transparent_pixels_do_not_vote(method, spoiler):
    picture = np.dstack([scene()[..., 1:2] * GAINS, np.ones((96, 128))])
    picture[:, 82:] = spoiler
    assert truewhite.estimate(picture, method=method).illuminant == pytest.approx(GAINS, rel=1e-5)


@pytest.mark.parametrize("method", ["auto", *ESTIMATORS, *VARIANTS])
@pytest.mark.parametrize("colors", [[(0, 0, 0)], [(255, 255, 255)], [(200, 0, 0), (0, 200, 0), (0, 0, 200)]])
def test_no_usable_pixels_give_no_invented_answer(method, colors):
    picture = np.array([colors], np.uint8).repeat(50, axis=0).repeat(50, axis=1)
    found = truewhite.estimate(picture, method=method)
    assert (found.method, found.illuminant) == ("as-shot", (1, 1, 1))
    assert "no usable pixels" in found.note
    assert np.array_equal(truewhite.correct(picture, method=method), picture)


@pytest.mark.parametrize("color", [(200, 30, 30), (30, 40, 200), (40, 180, 40)])
def test_auto_does_not_turn_paint_grey(color):
    picture = np.full((64, 64, 3), color, np.uint8)
    assert np.array_equal(truewhite.correct(picture), picture)


def test_auto_reads_a_noisy_grey_card():
    card = 0.2 * GAINS + np.random.default_rng(0).normal(0, 0.004, (256, 256, 3))
    assert angular_error(truewhite.estimate(card).illuminant, GAINS) < 0.2


def test_a_light_that_the_user_gives():
    picture = encoded(with_cast(scene(), **WARM), np.uint16)
    by_rectangle, by_number = (
        truewhite.estimate(picture, grey=(2, 2, 12, 12)),
        truewhite.estimate(picture, **WARM),
    )
    assert by_rectangle.illuminant == pytest.approx(by_number.illuminant, rel=1e-3)
    assert (by_rectangle.temperature, by_rectangle.tint) == pytest.approx((4000, 0), abs=1)
    with pytest.raises(truewhite.TruewhiteError, match="128 x 96"):
        truewhite.estimate(picture, grey=(120, 0, 20, 20))
    picture[:16, :16] = 65535
    with pytest.raises(truewhite.TruewhiteError, match="blown out"):
        truewhite.estimate(picture, grey=(2, 2, 12, 12))


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 2), (65, 63)])
def test_any_size_works(shape):
    picture = np.ones((*shape, 1)) * 0.3 * GAINS
    assert truewhite.estimate(picture, method="grey-world").illuminant == pytest.approx(GAINS)
    assert truewhite.estimate(picture).xy == pytest.approx(truewhite.estimate(picture[:1, :1]).xy, abs=1e-4)
