"""The filters that are planned for GIMP 3, worked out as GIMP does. tests/hosts/gimp has the real one."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from tests.helpers import SHARED, difference, encoded, needs_shared, scene
from truewhite import GimpLayer
from truewhite.color.spaces import SRGB
from truewhite.editors.gimp_filters import _equal_steps
from truewhite.estimation.mixing import Mixing
from truewhite.formats.icc import write_profile
from truewhite_hosts.gimp import serve

PROFILE = write_profile(SRGB)


def through(filters, linear):
    for each in filters:
        if each["kind"] == "veil":
            *color, opacity = each["color"]
            linear = (1 - opacity) * linear + opacity * np.array(color)
        elif each["kind"] != "clip":
            assert np.abs(each["gains"]).max() <= 2
            mixed = linear @ np.reshape(each["gains"], (3, 3)).T
            if each["kind"] == "lift":
                below, above = SRGB.curve.encode(linear), SRGB.curve.encode(mixed)
                pinned = np.where(above > 0.5, np.maximum(below, 2 * above - 1), np.minimum(below, 2 * above))
                mixed = SRGB.curve.decode(pinned)
            linear = mixed
    return np.clip(linear, 0, 1)


def random_mixing(rng, spread, veil=(0, 0, 0)):
    matrix = rng.uniform(-spread, spread, (3, 3))
    matrix += np.diag(1 - matrix.sum(axis=1))
    return Mixing.of(*(matrix * rng.uniform(0.88, 2 if any(veil) else 1.13)).flat, *veil)


def test_white_stays_white_under_any_light_and_only_a_veil_gets_an_overlay():
    rng, layer = np.random.default_rng(0), GimpLayer(encoded(scene()), PROFILE)
    found = layer.find_correction("grey-world")
    for veil in [(0, 0, 0), (0.005, 0.12, 0.05)] * 50:
        light = tuple(10 ** rng.uniform(-2, 0, 3))
        filters = layer.filters(replace(found.with_light(light), mixing=random_mixing(rng, 0.25, veil)))
        assert through(filters, np.ones(3)).min() == 1
        assert [each["kind"] for each in filters].count("veil") == any(veil)


@needs_shared
def test_real_photos_with_strong_casts_come_out_as_from_apply():
    rng = np.random.default_rng(0)
    for path in sorted(SHARED.glob("casts/real/*.jpg")):
        pixels = np.array(Image.open(path).convert("RGB").resize((80, 80), Image.Resampling.NEAREST))
        linear, layer = SRGB.curve.decode(pixels / 255), GimpLayer(pixels * np.uint16(257), PROFILE)
        correction = replace(layer.find_correction("grey-world"), mixing=random_mixing(rng, 0.2))
        result = through(layer.filters(correction), linear)
        assert difference(result, SRGB.curve.decode(layer.apply(correction) / 65535)) < 0.5, path.name


@pytest.mark.parametrize(
    "matrix",
    [np.diag([-3.0, -0.5, 1]), np.array([[3.0, 1, 0], [0, 3, 0], [0, 0, 1]]), np.diag([1000.0, 1, 1])],
    ids=["negative gains", "too few axes", "huge"],
)
def test_any_matrix_is_split_into_mixers_that_gimp_accepts(matrix):
    steps = _equal_steps(matrix)
    assert np.abs(steps).max() <= 2
    assert np.linalg.multi_dot(steps[::-1]) == pytest.approx(matrix)


def test_a_picture_that_is_left_alone_is_offered_what_can_help():
    found = GimpLayer(encoded(scene()), PROFILE).find_correction("as-shot")
    doubted = replace(found, estimate=replace(found.estimate, measured=(1.2, 1, 0.8)))
    assert 'tick "Assume a cast"' in serve._describe(doubted)["remark"]
    assert "select something grey" in serve._describe(found)["remark"]
