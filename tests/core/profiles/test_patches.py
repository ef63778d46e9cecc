"""The scale of device values, and whether patches cover the cube."""

import numpy as np
import pytest

from tests.core.profiles.devices import RANDOM, display, printer
from tests.helpers import SHARED, needs_shared
from truewhite.color.grid import nodes_of
from truewhite.color.spaces import SRGB
from truewhite.errors import TruewhiteError
from truewhite.formats.icc import write_profile
from truewhite.profiles.coverage import uncovered
from truewhite.profiles.device import Device
from truewhite.profiles.patches import Patches, chart_lab, read_patches

SCALES = (1, 100, 255, 511, 1023, 2047, 4095, 16383, 65535)
CUBE = nodes_of(9)
RED, GREEN, BLUE = CUBE.T


def written(tmp_path, values, lab, titles="R,G,B"):
    np.savetxt(tmp_path / "a.csv", np.c_[values, lab], "%.8g", ",", header=f"{titles},L,a,b", comments="")
    return tmp_path / "a.csv"


def names_full_scale(patches):
    return any("--full-scale" in note for note in patches.notes)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("reach", [0.93, 0.35, 0.2])
@pytest.mark.parametrize("gamma", [1, 2.2])
def test_lightness_gives_the_scale_of_values_that_stop_short(tmp_path, scale, reach, gamma):
    rgb = reach * RANDOM
    values = rgb if gamma == 2.2 else SRGB.curve.decode(rgb)
    found = read_patches(written(tmp_path, scale * values, display(rgb)), "input")
    assert found.rgb == pytest.approx(values, abs=1e-6)
    if reach > 0.9:
        assert names_full_scale(found) == (scale not in (1, 255, 65535))


@pytest.mark.parametrize("scale", [*SCALES, 32768])
def test_values_that_reach_their_top_need_no_note(tmp_path, scale):
    found = read_patches(written(tmp_path, scale * CUBE, printer(CUBE)))
    assert found.rgb == pytest.approx(CUBE) and not names_full_scale(found)


def test_shadows_that_stop_at_100_are_not_percent(tmp_path):
    found = read_patches(written(tmp_path, 100 * CUBE, display(CUBE * 100 / 255)), "input")
    assert found.rgb.max() == 100 / 255 and names_full_scale(found)


@pytest.mark.parametrize(("title", "scale"), [("R (%)", 100), ("R [14-bit]", 16383), ("R (0-4095)", 4095)])
def test_a_title_may_give_the_scale(tmp_path, title, scale):
    found = read_patches(written(tmp_path, 20 * CUBE, printer(CUBE), f"{title},G,B"))
    assert found.rgb.max() == 20 / scale and not names_full_scale(found)


def test_values_under_half_of_16_bits_may_be_photoshops(tmp_path):
    rgb = 0.93 * RANDOM
    assert names_full_scale(read_patches(written(tmp_path, 32768 * rgb, display(rgb)), "input"))


@pytest.mark.parametrize("scale", [*SCALES, 8191, 32768])
def test_the_profile_that_is_checked_gives_the_scale(tmp_path, scale):
    rgb = 0.05 + 0.1 * RANDOM
    path = written(tmp_path, scale * rgb, display(rgb))
    assert read_patches(path, "input", device=Device(write_profile(SRGB))).rgb == pytest.approx(rgb)


def test_a_given_scale_is_kept_and_must_hold_the_values(tmp_path):
    path = written(tmp_path, 200 * CUBE, printer(CUBE))
    assert read_patches(path, full_scale=400).rgb.max() == 0.5
    with pytest.raises(TruewhiteError, match="outside 0 to 100"):
        read_patches(path, full_scale=100)


def notes_on(rgb, device_class):
    return uncovered(Patches([], rgb, display(rgb), device_class))


@pytest.mark.parametrize("device_class", ["input", "display", "output"])
@pytest.mark.parametrize(
    "is_kept",
    [
        RED == 0,
        BLUE == 1,
        RED == GREEN,
        np.ptp(CUBE, axis=1) < 0.2,
        CUBE.max(axis=1) < 0.55,
        CUBE.min(axis=1) > 0.55,
        (RED > 0.5) & (GREEN < 0.5) & (BLUE < 0.5),
    ],
    ids=["face", "other face", "plane", "greys", "shadows", "highlights", "corner"],
)
def test_patches_that_leave_much_out_get_a_note_even_with_black_and_white(device_class, is_kept):
    assert "do not cover" in notes_on(np.vstack([CUBE[is_kept], CUBE[[0, -1]]]), device_class)[0]


def test_sound_charts_get_none():
    for device_class in ("input", "display", "output"):
        assert not notes_on(nodes_of(3), device_class) and not notes_on(RANDOM, device_class)
    ramps = np.linspace(0, 1, 9)[:, None, None] * np.vstack([np.eye(3), np.ones(3)])
    assert not notes_on(ramps.reshape(-1, 3), "display") and notes_on(ramps.reshape(-1, 3), "output")
    assert not uncovered(Patches([], RANDOM[:24] / 9, chart_lab(), "input"))


@needs_shared
@pytest.mark.parametrize("pattern", ["camera*nikon*", "display*", "filmscan*", "printer*", "scanner*"])
def test_real_charts_cover_the_cube(pattern):
    assert not uncovered(read_patches(next((SHARED / "devices").glob(pattern))))
