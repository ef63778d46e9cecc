import json
from dataclasses import replace

import numpy as np
import pytest
import skimage.data

import truewhite
from scripts.simulate import camera_light, digitize, mosaic, on_sensor, save_dng
from tests.helpers import SAMPLES, decoded, dng, run, warm
from truewhite.color.spaces import SRGB
from truewhite.color.temperature import xy_to_temperature
from truewhite.color.xyz import xyz_to_xy
from truewhite.correction.taste import expected_warmth


def evening():
    """An orange sky with a low sun, over black hills."""
    y, x = np.mgrid[:256, :256, :1][:2] / 256
    sky = (1 - y) * (0.3, 0.13, 0.06) + y * (0.9, 0.3, 0.04)
    glow = np.exp(-((x - 0.6) ** 2 + (y - 0.6) ** 2) / 0.01) * (0.5, 0.6, 0.3)
    return np.where(y < 0.68 + 0.04 * np.sin(9 * x), sky + glow, (0.012, 0.007, 0.004))


@pytest.fixture
def sunset(tmp_path):
    return save_dng(tmp_path / "sunset.dng", digitize(mosaic(on_sensor(evening(), camera_light(5500, 10)))))


def cast_of(linear):
    """The mired from D65, and the tint."""
    temperature, tint = xy_to_temperature(xyz_to_xy(SRGB.to_xyz() @ linear))
    return 1e6 / temperature - 1e6 / 6504, tint


def test_a_sunset_has_a_mood_and_a_portrait_under_a_lamp_has_none(sunset):
    plain, kept = (truewhite.estimate(sunset, ambience=ambience) for ambience in (0, "auto"))
    assert plain.mood > 0.7 and plain.applied is None
    assert replace(kept, applied=None) == plain
    assert truewhite.estimate(SAMPLES / "astronaut_tungsten.dng").mood < 0.1


@pytest.mark.parametrize(
    ("kelvin", "mood", "least", "most"),
    [
        (5000, None, -1, 1),
        (7000, None, -1, 1),
        (2850, None, 10, 30),
        (2000, None, 60, 110),
        (15000, None, -55, -25),
        (3500, 1, 80, 104),
        (2000, 1, 110, 150),
    ],
)
def test_what_a_grey_card_keeps(tmp_path, kelvin, mood, least, most):
    card = on_sensor(np.full((32, 32, 3), 0.1), camera_light(kelvin, 15))
    photo = save_dng(tmp_path / "a.dng", digitize(mosaic(card)))
    known = truewhite.find_correction(photo, temperature=kelvin, tint=15)
    reference = replace(known, estimate=replace(known.estimate, mood=mood))
    warmth, tint = cast_of(decoded(truewhite.correct(photo, reference=reference, ambience="auto"))[16, 16])
    assert least < warmth < most
    assert -1 < tint < 10.7  # from a filament's to daylight's


def test_similar_frames_come_out_alike():
    kept = np.array([[expected_warmth(w, mood) for w in range(-180, 600)] for mood in np.linspace(0, 1, 101)])
    assert np.abs(np.diff(kept, axis=0)).max() < 4
    assert np.diff(kept).min() >= 0 and np.diff(kept).max() < 1


def test_a_good_picture_stays_and_a_warm_one_keeps_a_little():
    for ambience in ("auto", 0.3):
        assert truewhite.find_correction(skimage.data.astronaut(), ambience=ambience).does_nothing
    options = {"grey": (0, 0, 16, 16), "ambience": "auto"}
    before, after = (decoded(each)[8, 8] for each in (warm(), truewhite.correct(warm(), **options)))
    assert 0 < cast_of(after)[0] < 0.2 * cast_of(before)[0]


def test_a_table_carries_the_mood_and_a_rerun_notices_it(tmp_path, sunset):
    table, out = tmp_path / "lights.csv", tmp_path / "out"
    [direct] = truewhite.estimate_files(sunset, ambience="auto")
    table.write_text(text := truewhite.to_csv(direct))

    def rerun(mood=None):
        if mood is not None:
            table.write_text(f"{text.rpartition(',')[0]},{mood}\n")
        return truewhite.correct(sunset, out, table=table, ambience="auto")[0]

    assert rerun().estimate.applied == pytest.approx(direct.estimate.applied, rel=1e-3)
    assert rerun().status == "finished"
    assert "--ambience auto" in rerun(0.1).message
    assert "mood must be from 0 to 1" in rerun(2).message


def test_the_command_takes_auto_and_refuses_other_words(tmp_path):
    photo = dng(tmp_path / "a.dng")
    row = json.loads(run("estimate", photo, "--temperature", 2800, "--ambience", "Auto", "--json").stdout)
    assert row["applied"] == list(truewhite.estimate(photo, temperature=2800, ambience="auto").applied)
    assert "expected auto, or a number" in run("estimate", photo, "--ambience", "much").stderr
    for wrong in ("much", None, np.zeros(2)):
        with pytest.raises(truewhite.UsageError, match="between 0 and 1, or auto"):
            truewhite.estimate(photo, ambience=wrong)


def test_a_stored_mood_is_checked(sunset):
    stored = json.loads(truewhite.find_correction(sunset).to_json())
    assert truewhite.Correction.from_json(json.dumps(stored)).estimate.mood > 0.7
    for damaged in ("high", 7):
        stored["estimate"]["mood"] = damaged
        with pytest.raises(truewhite.TruewhiteError, match="damaged"):
            truewhite.Correction.from_json(json.dumps(stored))
