"""A correction as a value: finding it, changing it, storing it and applying it to any photo."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest
import tifffile

import truewhite
from tests.helpers import SAMPLES, SHARED, WARM, decoded, difference, dng, needs_shared, scene, warm
from truewhite.color.spaces import ADOBE_RGB, SRGB
from truewhite.formats.icc import write_profile

PHOTOS = sorted(path for path in SAMPLES.iterdir() if path.suffix != ".md")


@pytest.mark.parametrize("path", PHOTOS, ids=lambda path: path.name)
def test_every_way_gives_the_same_pixels(path):
    options = {"ambience": 0.2, "tint_offset": 3}
    photo, expected = truewhite.read(path), truewhite.correct(path, **options)
    correction = truewhite.find_correction(photo, **options)
    stored = truewhite.Correction.from_json(correction.to_json())
    [from_worker] = truewhite.estimate_files(path, **options)
    for each in (
        correction,
        stored,
        from_worker.correction,
    ):  # the photo is used again, so it must not change
        assert np.array_equal(truewhite.apply(photo, each), expected)
    if path.suffix != ".jpg":
        assert np.array_equal(
            tifffile.imread(io.BytesIO(truewhite.correct_to_bytes(path, **options))), expected
        )


@pytest.mark.parametrize("path", PHOTOS, ids=lambda path: path.name)
def test_scaling_is_the_strength_and_composes(path):
    photo, rng = truewhite.read(path), np.random.default_rng(0)
    whole = truewhite.find_correction(photo)
    for first, second in rng.uniform(0.1, 1, (10, 2)):
        assert whole.scaled(first) == truewhite.find_correction(photo, strength=first)
        assert whole.scaled(first).scaled(second).light == pytest.approx(whole.scaled(first * second).light)
    assert whole.scaled(1) == whole and whole.scaled(0).does_nothing and not whole.scaled(0.01).does_nothing
    assert np.array_equal(truewhite.apply(photo, whole.scaled(0)), truewhite.correct(photo, method="as-shot"))


def test_a_correction_is_converted_for_another_colour_space_and_for_raw(tmp_path):
    tifffile.imwrite(
        wide := tmp_path / "a.tif", warm(np.uint16, ADOBE_RGB), iccprofile=write_profile(ADOBE_RGB)
    )
    correction = truewhite.find_correction(warm(np.uint16), **WARM)
    assert difference(decoded(truewhite.apply(wide, correction), ADOBE_RGB), scene()) < 0.1

    raw = dng(tmp_path / "a.dng")
    as_shot = truewhite.correct(raw, method="as-shot")
    from_picture = truewhite.find_correction(as_shot, grey=(2, 2, 10, 10))
    for pixels, has_cast in ((as_shot, True), (truewhite.apply(raw, from_picture), False)):
        assert (np.ptp(pixels[8, 8]) > 0.01 * pixels[8, 8, 1]) == has_cast


def test_a_correction_can_be_the_reference_of_a_batch(tmp_path):
    correction = truewhite.find_correction(dng(tmp_path / "a.dng"), temperature=3100, tint=12)
    [result] = truewhite.estimate_files(dng(tmp_path / "b.dng", scene(seed=1)), reference=correction)
    assert result.correction.light == pytest.approx(correction.light) and result.message is None


def test_a_picture_that_is_left_alone_still_tells_what_was_measured():
    found = truewhite.estimate(truewhite.correct(PHOTOS[0]))
    assert found.illuminant == (1, 1, 1) and found.measured != (1, 1, 1)
    assert found.measured == pytest.approx((1, 1, 1), abs=0.1)


def test_stored_text_has_no_serial_number_and_version_1_opens():
    found = truewhite.find_correction(PHOTOS[0])
    text = replace(found, info=replace(found.info, camera="Canon EOS 6D #4711", time=12345.0)).to_json()
    assert '"Canon EOS 6D"' in text and truewhite.Correction.from_json(text).info.time is None
    matrix = SRGB.from_xyz().tolist()
    version_1 = {
        "version": 1,
        "light": [1.5, 1, 0.5],
        "estimate": {
            "method": "grey",
            "illuminant": [1.5, 1, 0.5],
            "xy": [0.4, 0.4],
            "temperature": 3900,
            "tint": 0,
        },
        "info": {
            "is_raw": False,
            "as_shot": [1, 1, 1],
            "from_xyz": [matrix],
            "temperatures": [6504],
            "matrix_is_unknown": False,
            "model_matrix": matrix,
        },
    }
    pixel = truewhite.apply(
        np.array([[[0.3, 0.2, 0.1]]]), truewhite.Correction.from_json(json.dumps(version_1))
    )
    assert np.ptp(pixel) < 1e-6
    with pytest.raises(truewhite.TruewhiteError, match="later version"):
        truewhite.Correction.from_json(json.dumps(version_1 | {"version": 4}))


def places_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places_in(item, (*path, key))


@pytest.mark.parametrize("wrong", [None, "text", -1, 0, float("nan"), float("inf"), [], [[1]], {}])
def test_damaged_text_is_refused_or_harmless(wrong):
    picture = warm(height=8, width=8)
    text, refused = truewhite.find_correction(picture, **WARM).to_json(), 0
    for *parents, last in list(places_in(json.loads(text)))[1:]:
        stored = place = json.loads(text)
        for key in parents:
            place = place[key]
        place[last] = wrong
        try:
            truewhite.apply(picture, truewhite.Correction.from_json(json.dumps(stored)).scaled(0.5))
        except truewhite.TruewhiteError:
            refused += 1
    assert refused > 5


@pytest.mark.parametrize("path", PHOTOS, ids=lambda path: path.name)
def test_the_bytes_are_those_of_the_file_checksum_and_all(path, tmp_path):
    [result] = truewhite.correct(path, tmp_path, format="png")
    assert truewhite.correct_to_bytes(path, format="png") == result.output.read_bytes()


@needs_shared
def test_without_a_matrix_a_correction_suits_only_its_own_kind_of_camera():
    own, other = (SHARED / f"raw/kodak_{name}.kdc" for name in ("dc50_0008", "dc120_08"))
    found = truewhite.find_correction(own)
    for each in (
        found,
        truewhite.Correction.from_json(found.to_json()),
        truewhite.estimate_files(own)[0].correction,
    ):
        assert truewhite.estimate(own, reference=each).illuminant == pytest.approx(found.light)
        assert truewhite.estimate_files(own, reference=each)[0].correction.light == pytest.approx(found.light)
        for photo in (other, truewhite.read(other)):
            with pytest.raises(truewhite.TruewhiteError, match="same camera"):
                truewhite.apply(photo, each)
            with pytest.raises(truewhite.TruewhiteError, match="same camera"):
                truewhite.correct(photo, reference=each)


@pytest.mark.parametrize("light", [(0, 1, 1), (1, 0, 1), (-1, 1, 1), (np.nan, 1, 1), (1, 1), "red", None])
def test_a_light_is_three_positive_numbers(light):
    with pytest.raises(truewhite.UsageError):
        truewhite.find_correction(warm(), **WARM).with_light(light)


def test_a_photo_that_was_read_does_not_follow_its_array():
    photo = truewhite.read(frame := warm())
    before = truewhite.estimate(photo)
    frame[..., 2] //= 2
    assert truewhite.estimate(photo) == before
