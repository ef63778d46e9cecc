"""`auto` on rendered pictures. None of these was trained on."""

import json

import numpy as np
import pytest
import skimage.data
from PIL import Image

import truewhite
from benchmarks import real_casts
from benchmarks.casts import difference
from scripts.simulate import with_cast
from tests.helpers import ROOT, SHARED, decoded, encoded, needs_shared, run
from truewhite.color.difference import angular_error
from truewhite.color.spaces import ADOBE_RGB
from truewhite.correction.apply import apply
from truewhite.correction.decide import measure_and_decide
from truewhite.estimation import model
from truewhite.estimation.options import Finding
from truewhite.estimation.thumbnail import thumbnail_and_sample
from truewhite.formats.picture import Picture, space_encoding

ASTRONAUT = skimage.data.astronaut()
TUNGSTEN = encoded(with_cast(0.7 * decoded(ASTRONAUT), 3200))


def saved(path, pixels):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


def test_a_face_under_tungsten_gets_its_colour_back():
    right, face = encoded(0.7 * decoded(ASTRONAUT)), np.s_[90:170, 190:260]
    correction = truewhite.find_correction(TUNGSTEN)
    once = truewhite.apply(TUNGSTEN, correction)
    assert correction.estimate.model.startswith("scene ") and not correction.mixing.does_nothing
    assert difference(once[face], right[face]) < 0.3 * difference(TUNGSTEN[face], right[face])
    assert difference(truewhite.correct(once), once) < 0.3


@pytest.mark.parametrize("name", ["camera", "coins", "moon", "astronaut", "chelsea"])
def test_sepia_stays(name):
    grey = np.atleast_3d(getattr(skimage.data, name)()).mean(axis=2, keepdims=True) / 255
    for toned in (
        grey + grey * (1 - grey) * (0.45, 0.1, -0.35),
        grey * (1.35, 1.2, 0.94),
        grey * (1, 0.85, 0.65),
    ):
        sepia = np.rint(255 * toned.clip(0, 1)).astype(np.uint8)
        assert difference(truewhite.correct(sepia), sepia) < 0.5


def test_ambience_keeps_the_colours_with_the_light():
    full, kept = (truewhite.correct(TUNGSTEN, ambience=share) for share in (0, 1))
    assert difference(kept, TUNGSTEN) < 0.15 * difference(full, TUNGSTEN)


@pytest.mark.parametrize("name", ["gimp.jpg", "darktable.jpg", "spectra-curves.png"])
def test_screenshots_and_drawings_stay(name):
    assert truewhite.find_correction(ROOT / "docs" / name).does_nothing


def test_a_burst_has_no_jump_between_left_alone_and_corrected():
    linear, mireds = 0.7 * decoded(ASTRONAUT[::2, ::2]), range(130, 280, 3)
    lights = [truewhite.estimate(encoded(with_cast(linear, 1e6 / m, 10))).illuminant for m in mireds]
    assert (1, 1, 1) in lights and angular_error(lights[-1], (1, 1, 1)) > 15
    assert angular_error(lights[1:], lights[:-1]).max() < 2.5


def test_assume_cast_corrects_in_full_and_is_offered(tmp_path):
    photo, out = saved(tmp_path / "rocket.png", skimage.data.rocket()), tmp_path / "out"
    doubting, assuming = (truewhite.estimate(photo, assume_cast=flag) for flag in (False, True))
    assert doubting.illuminant == (1, 1, 1) != doubting.measured
    assert (assuming.illuminant, assuming.measured) == (doubting.measured, None)
    first = run("correct", photo, "-o", out, "--json")
    assert "--assume-cast" in first.stderr and json.loads(first.stdout)["unsure"] is doubting.is_unsure
    second = run("correct", photo, "-o", out, "--json", "--assume-cast", "--overwrite")
    said = second.stderr.replace(f"truewhite review {photo} -o {out} --assume-cast\n", "")  # the user's own
    assert "--assume-cast" not in said and "unchanged" not in json.loads(second.stdout)
    assert "(--assume-cast)" in truewhite.correct(photo, out)[0].message


def test_depth_and_colour_space_change_nothing():
    linear, wanted = decoded(TUNGSTEN), truewhite.correct(TUNGSTEN)
    wide = Picture(encoded(linear, np.uint16, ADOBE_RGB), space_encoding(ADOBE_RGB), 65535)
    from_wide = decoded(apply(wide, measure_and_decide(wide, Finding())).pixels, ADOBE_RGB)
    for found in (
        from_wide,
        truewhite.correct(linear),
        decoded(truewhite.correct(encoded(linear, np.uint16))),
    ):
        assert difference(encoded(found), wanted) < 0.5


@pytest.mark.parametrize("orientation", range(2, 9))
def test_the_thumbnail_is_upright(orientation):
    pixels = np.random.default_rng(0).integers(0, 255, (900, 300, 3), np.uint8)
    stored = Picture(pixels, space_encoding(ADOBE_RGB), 255, orientation=orientation)
    found, wanted = (thumbnail_and_sample(each) for each in (stored, stored.upright()))
    assert np.allclose(found[0], wanted[0], atol=1e-5) and np.allclose(found[1].rgb, wanted[1].rgb)


def test_a_picture_with_no_red_at_all_is_corrected():
    deep = encoded(decoded(skimage.data.chelsea()) * (0, 1.3, 2.2))
    assert truewhite.correct(deep)[..., 0].mean() > 0.6 * deep[..., 1].mean()


def test_a_model_of_histograms_from_0_4_0_works_alone():
    found = truewhite.estimate(TUNGSTEN, model=model.SHIPPED["rendered"])
    assert found.model.startswith("rendered ") and found.mixing.does_nothing and found.risk is None
    assert found.temperature < 4000


def test_a_table_a_reference_and_a_series_carry_the_mixing(tmp_path):
    photos = [saved(tmp_path / f"in/{n}.png", TUNGSTEN[n * 20 :]) for n in range(3)]
    own = truewhite.estimate_files(photos)
    (table := tmp_path / "lights.csv").write_text(text := truewhite.to_csv(own))
    for read, wanted in zip(truewhite.estimate_files(photos, table=table), own, strict=True):
        assert read.correction.mixing.numbers == pytest.approx(wanted.correction.mixing.numbers, abs=1e-6)
    white, nudged = (f",{each.estimate.temperature:.0f},{each.estimate.tint:z.1f}," for each in own[:2])
    edited = text.replace(white, ",6504,9.6,", 1).replace(
        nudged, f",{own[1].estimate.temperature + 5:.0f},{own[1].estimate.tint:.1f},", 1
    )
    table.write_text(edited[:-3] + "x]\n")
    first, second, third = truewhite.estimate_files(photos, table=table)
    assert first.correction.mixing.does_nothing and not second.correction.mixing.does_nothing
    assert second.estimate.xy != own[1].estimate.xy
    assert second.correction.mixing.numbers == pytest.approx(own[1].correction.mixing.numbers, abs=2e-3)
    assert "mixing is damaged" in third.message

    assert (
        truewhite.find_correction(photos[1], reference=own[0].correction).mixing == own[0].correction.mixing
    )
    numbers = np.array([each.correction.mixing.numbers for each in own])
    for mode in truewhite.SERIES:
        shared = np.array(
            [r.correction.mixing.numbers for r in truewhite.estimate_files(photos, series=mode)]
        )
        assert np.ptp(shared, axis=0).max() < 0.1 * np.ptp(numbers, axis=0).max()
        assert (numbers.min(axis=0) - 1e-9 <= shared).all() and (shared <= numbers.max(axis=0) + 1e-9).all()


def test_a_series_names_the_same_photos_and_any_that_differ_from_it(tmp_path):
    photos = [saved(tmp_path / f"{n}.png", TUNGSTEN[n * 20 :]) for n in range(3)]
    photos.append(saved(tmp_path / "3.png", skimage.data.rocket()))
    alone, locked = (truewhite.estimate_files(photos, series=mode) for mode in (None, "lock"))
    assert [each.estimate.risk for each in locked[:3]] == [each.estimate.risk for each in alone[:3]]
    assert locked[3].estimate.is_unsure and not alone[3].estimate.is_unsure


@needs_shared
def test_a_series_parts_an_orange_picture_from_a_white_one_however_unsure():
    photos = [SHARED / f"casts/real/{name}.jpg" for name in ("screen", "shop_window")]
    white, orange = (each.estimate for each in truewhite.estimate_files(photos, series="auto"))
    assert white.group != orange.group and orange.temperature < 4500 < white.temperature


@needs_shared
def test_real_casts_go_and_good_photos_stay():
    """The bounds are those that the model reaches, so that a new one cannot fall behind it unnoticed."""
    real, fine = (
        {
            path.name: real_casts.click(*[real_casts.load(path)] * 2)
            for path in SHARED.glob(f"casts/{name}/*.jpg")
        }
        for name in ("real", "fine")
    )
    pairs = [real_casts.click(*pair) for pair in real_casts.with_truths("pairs")]
    assert real_casts.share_left(real) < 0.42 and real_casts.mean_error(pairs) < 5.6
    assert real_casts.mean_error(fine.values()) < 0.6
    assert max(each.error for name, each in fine.items() if name.startswith("sunset")) < 3
    assert np.mean([each.is_unsure for each in fine.values()]) <= 0.1
    for name in ("diver_green.jpg", "turtle.jpg"):
        before, after = (
            np.linalg.norm(real_casts.tint_at(pixels, 0.5, 0.5, 0.5)) for pixels in real[name][:2]
        )
        assert after < 0.6 * before and real_casts.tint_at(real[name].after, 0.5, 0.5, 0.5)[0] < 3  # not pink
