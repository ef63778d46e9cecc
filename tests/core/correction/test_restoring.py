"""Applying a restoration."""

import json

import numpy as np
import pytest
import tifffile

import truewhite
from tests.core.formats.test_icc import scanner_profile
from tests.helpers import decoded, difference, dng, encoded
from tests.repairs import STEPS, room, untouched, with_curves
from tests.reviews import xyz_of
from truewhite.color.spaces import PROPHOTO, SRGB
from truewhite.correction.apply import apply
from truewhite.correction.tiles import linear_values
from truewhite.formats.icc import write_profile

POWERS = np.array([1.6, 1.0, 0.8])
MATRIX = np.array([[1.2, -0.15, -0.05], [-0.1, 1.2, -0.1], [0, -0.2, 1.2]])


def bent(correction):
    return with_curves(correction, STEPS ** POWERS[:, None], MATRIX.flat)


def expected(linear):
    return SRGB.curve.decode((SRGB.curve.encode(linear.clip(0, 1)) ** POWERS @ MATRIX.T).clip(0, 1))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("space", [SRGB, PROPHOTO, None], ids=["sRGB", "ProPhoto", "scanner"])
def test_it_means_the_same_in_every_space(space, dtype, tmp_path):
    profile = write_profile(space) if space else scanner_profile()
    pixels = np.dstack([encoded(room(), dtype, space or SRGB), np.full((256, 256), 200, dtype)])
    tifffile.imwrite(path := tmp_path / "a.tif", pixels, iccprofile=profile, extrasamples=["unassalpha"])
    result = apply(truewhite.read(path), bent(untouched(path)))
    linear = linear_values(result, result.pixels) @ (SRGB.from_xyz() @ result.encoding.to_xyz).T
    assert difference(linear, expected(xyz_of(path) @ SRGB.from_xyz().T)) < (
        0.6 if dtype == np.uint8 else 0.2
    )
    assert (result.pixels[..., 3] == 200).all()


def test_a_raw_file_is_developed_first(tmp_path):
    path = dng(tmp_path / "a.dng", room())
    developed, restored = (
        decoded(truewhite.apply(path, each)) for each in (untouched(path), bent(untouched(path)))
    )
    assert difference(restored, expected(developed)) < 0.1


@pytest.mark.parametrize("width", [600, 4000])
def test_a_steep_curve_leaves_no_bands_in_8_bits(width):
    ramp = np.rint(np.linspace(110, 150, width)).astype(np.uint8)[None, :, None].repeat(60, 0).repeat(3, 2)
    result = truewhite.apply(ramp, with_curves(untouched(ramp), 4 * STEPS - 1.5))
    assert np.ptp(result) > 150
    assert np.abs(np.diff(result[..., 1].mean(axis=0))).max() <= 1.5  # the curve alone gives steps of 4
    assert np.diff(np.unique(result)).max() == 1


def test_smoothing_bands_away_loses_no_detail():
    noise = np.random.default_rng(0).integers(100, 104, (64, 64, 3), dtype=np.uint8)
    result = truewhite.apply(noise, with_curves(untouched(noise), 4 * STEPS - 1.5))
    assert np.abs(result - (4.0 * noise - 382.5)).max() <= 2.6  # half a step of the scan, and rounding


def test_it_is_scaled_and_stored_whole():
    pixels = encoded(room(), np.uint16)
    correction = bent(untouched(pixels))
    assert not correction.does_nothing and correction.scaled(0).does_nothing
    full, half = (
        difference(decoded(truewhite.apply(pixels, correction.scaled(share))), room()) for share in (1, 0.5)
    )
    assert 0.4 < half / full < 0.75
    assert truewhite.Correction.from_json(correction.to_json()).restoration == correction.restoration


@pytest.mark.parametrize(
    "damage", [{"curves": [[0, 1]] * 3}, {"curves": [STEPS[::-1].tolist()] * 3}, {"matrix": 1}]
)
def test_a_damaged_restoration_is_refused(damage):
    stored = json.loads(bent(untouched(encoded(room()))).to_json())
    stored["restoration"] |= damage
    with pytest.raises(truewhite.TruewhiteError, match="damaged"):
        truewhite.Correction.from_json(json.dumps(stored))
