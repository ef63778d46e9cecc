"""Applying a map of two lights."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

import truewhite
from scripts.simulate import RGGB
from tests.core.formats.test_icc import scanner_profile
from tests.helpers import decoded, difference, dng, encoded
from tests.repairs import from_the_right, room, untouched, with_map
from truewhite.color.difference import angular_error
from truewhite.color.spaces import ADOBE_RGB
from truewhite.correction import recolor, tiles
from truewhite.correction.apply import apply
from truewhite.correction.decide import as_decided, decision_for
from truewhite.estimation.light_map import SIDE
from truewhite.formats.icc import write_profile
from truewhite.formats.orientation import stored_view

RAMP = from_the_right((SIDE, SIDE)) * np.linspace(0.2, 1, SIDE)[:, None]


@pytest.mark.parametrize("kind", ["8 bits", "float", "Adobe RGB", "scanner", "RAW"])
def test_where_one_light_is_alone_the_result_is_that_of_its_own_correction(kind, tmp_path):
    photo = room().astype(np.float32) if kind == "float" else encoded(room())
    if kind in ("Adobe RGB", "scanner"):
        profile = scanner_profile() if kind == "scanner" else write_profile(ADOBE_RGB)
        tifffile.imwrite(tmp_path / "a.tif", photo, iccprofile=profile)
        photo = tmp_path / "a.tif"
    elif kind == "RAW":
        photo = dng(tmp_path / "a.dng", room())
    correction = with_map(untouched(photo), np.arange(SIDE) >= SIDE // 2)
    (
        blended,
        cooler,
        warmer,
    ) = (  # over areas, as demosaicing draws an edge a little differently for each light
        cv2.blur(truewhite.apply(photo, each).astype(float), (9, 9))
        for each in (correction, *correction.for_each_light())
    )
    apart = np.abs(cooler - warmer).mean()
    assert np.abs(blended - cooler)[:, :100].mean() < 0.02 * apart
    assert np.abs(blended - warmer)[:, -100:].mean() < 0.02 * apart


@pytest.mark.parametrize("edge", [431, 440, 449])
def test_a_sharp_edge_between_two_lights_gets_no_halo(edge):
    is_warm = np.broadcast_to(np.arange(880) >= edge, (440, 880))
    correction = with_map(
        untouched(encoded(room())), cv2.resize(is_warm * 1.0, (SIDE, SIDE), interpolation=3)
    )
    cooler, warmer = correction.light_map.lights(correction.light)
    shown = np.where(is_warm[..., None], 0.4 * np.array(warmer), 0.15 * np.array(cooler))
    casts = angular_error(truewhite.apply(shown.astype(np.float32), correction), np.ones(3))
    assert casts.max() < 0.05 * angular_error(cooler, warmer)  # merely enlarging the map would leave half


def test_tiles_leave_no_seams(monkeypatch):
    picture = encoded(room(), np.uint16)
    correction = with_map(untouched(picture), RAMP)
    whole = truewhite.apply(picture, correction)
    monkeypatch.setattr(tiles, "_LONGEST_SIDE", 100)
    assert len(list(recolor.tiles_of(picture.shape))) > 700
    assert np.abs(truewhite.apply(picture, correction) - whole.astype(int)).max() <= 2


def test_a_raw_files_tiles_leave_no_seams(tmp_path):
    path = dng(tmp_path / "a.dng", np.full((600, 1600, 3), 0.2), RGGB)
    developed = truewhite.apply(path, with_map(untouched(path), RAMP))[8:-8, 8:-8] / 65535
    assert np.ptp(developed[..., 2]) > 0.1
    assert max(np.abs(np.diff(developed, axis=axis)).max() for axis in (0, 1)) < 0.001


@pytest.mark.parametrize("orientation", range(2, 9))
def test_the_map_is_upright_however_the_picture_is_stored(orientation):
    pixels = encoded(room()[:176])
    correction = with_map(untouched(pixels), RAMP)
    turned = replace(truewhite.read(stored_view(pixels, orientation).copy()), orientation=orientation)
    result = apply(turned, correction).upright().pixels
    assert np.abs(result - truewhite.apply(pixels, correction).astype(int)).max() <= 1


def test_blown_whites_stay_white_under_both_lights(tmp_path):
    linear = room()
    linear[:40] = 9
    for photo in (encoded(linear), dng(tmp_path / "a.dng", linear)):
        result = truewhite.apply(photo, with_map(untouched(photo), RAMP))
        assert result[:30].min() >= 0.995 * np.iinfo(result.dtype).max


def test_a_map_is_scaled_stored_and_decided_whole():
    pixels = encoded(room())
    correction = with_map(untouched(pixels), RAMP)
    assert not correction.does_nothing and correction.scaled(0).does_nothing
    full, half = (
        difference(decoded(truewhite.apply(pixels, correction.scaled(share))), room()) for share in (1, 0.5)
    )
    assert 0.4 < half / full < 0.65
    assert truewhite.Correction.from_json(correction.to_json()).light_map == correction.light_map
    assert as_decided(decision_for(correction, "grey"), correction.info).light_map == correction.light_map


@pytest.mark.parametrize(
    "damage", [{"shares": "AAAA"}, {"shares": 7}, {"ratios": [[0, 1, 1], [1, 1, 1]]}, {"ratios": []}]
)
def test_a_damaged_map_is_refused(damage):
    stored = json.loads(with_map(untouched(encoded(room())), RAMP).to_json())
    stored["light_map"] |= damage
    with pytest.raises(truewhite.TruewhiteError, match="damaged"):
        truewhite.Correction.from_json(json.dumps(stored))


def test_a_palette_cannot_hold_two_lights(tmp_path):
    Image.fromarray(encoded(room())).quantize().save(path := tmp_path / "a.png")
    with pytest.raises(truewhite.TruewhiteError, match="palette"):
        truewhite.apply(path, with_map(untouched(path), RAMP))
