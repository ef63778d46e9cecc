"""Finding two lights."""

import cv2
import numpy as np
import pytest
import skimage.data
from PIL import Image

import truewhite
from benchmarks.real_casts import CASTS, degrees_off, load, with_truths
from tests.helpers import (
    corrected,
    decoded,
    difference,
    dng,
    encoded,
    exiftool,
    needs_exiftool,
    needs_shared,
    run,
)
from tests.repairs import CARDS, TWO_LIGHTS, from_the_right, lit_by_two, room
from truewhite.color.difference import angular_error

ASTRONAUT = decoded(skimage.data.astronaut())
SUBJECTS = {  # a colour, and the part of the picture that it fills
    "a red wall": ((0.45, 0.06, 0.05), np.s_[:, 300:]),
    "a terracotta wall": ((0.5, 0.22, 0.12), np.s_[:, 300:]),
    "a blue shirt": ((0.1, 0.2, 0.55), np.s_[250:, 30:350]),
    "a pale blue shirt": ((0.3, 0.42, 0.65), np.s_[250:, 30:350]),
    "a lawn": ((0.12, 0.25, 0.04), np.s_[330:]),
}


def casts_of_cards(pixels):
    return [
        angular_error(decoded(pixels)[y : y + h, x : x + w].mean(axis=(0, 1)), np.ones(3))
        for x, y, w, h in CARDS
    ]


def with_subject(subject):
    """It keeps the folds and shadows of what it covers."""
    (color, area), linear = SUBJECTS[subject], 0.85 * ASTRONAUT
    shading = linear[area].mean(axis=2, keepdims=True) ** 0.4
    linear[area] = color * shading / shading.mean()
    return linear


@pytest.mark.parametrize("kind", ["picture", "RAW"])
def test_two_lights_are_noted_and_evened_out(kind, tmp_path):
    right = 0.6 * ASTRONAUT
    shown = lit_by_two(right, from_the_right(right.shape))
    photo, truth = encoded(shown), encoded(right)
    if kind == "RAW":
        photo = dng(tmp_path / "a.dng", shown)
        truth = (truewhite.correct(dng(tmp_path / "b.dng", right), temperature=4000) >> 8).astype(np.uint8)
    plain, mixed = truewhite.find_correction(photo), truewhite.find_correction(photo, mixed_light=True)
    assert plain.estimate.seems_mixed and not plain.light_map
    assert mixed.estimate.method == "mixed-light" and not mixed.estimate.seems_mixed
    one, two = (degrees_off(encoded(decoded(truewhite.apply(photo, each))), truth) for each in (plain, mixed))
    assert two < 0.8 * one


@pytest.mark.parametrize("subject", SUBJECTS)
def test_a_coloured_thing_is_not_taken_for_a_light(subject):
    photo, area = encoded(with_subject(subject)), SUBJECTS[subject][1]
    plain, mixed = (decoded(truewhite.correct(photo, mixed_light=each)) for each in (False, True))
    assert difference(plain, mixed) < 1 and difference(plain[area], mixed[area]) < 1


@pytest.mark.parametrize("subject", ["a red wall", "a blue shirt", "a lawn"])
def test_a_coloured_thing_keeps_its_colour_under_two_lights(subject):
    right, area = with_subject(subject), SUBJECTS[subject][1]
    result = decoded(
        truewhite.correct(encoded(lit_by_two(right, from_the_right(right.shape))), mixed_light=True)
    )
    found, true = (angular_error(each[area].mean(axis=(0, 1)), np.ones(3)) for each in (result, right))
    assert found > 0.85 * true


@pytest.mark.parametrize("kind", ["picture", "RAW"])
@pytest.mark.parametrize(
    ("seed", "kelvins", "width"),
    [(0, (8000, 3600), 0.1), (1, (3000, 6500), 0.002), (2, (6500, 5000), 0.05), (3, (14000, 5500), 0.08)],
)
def test_a_grey_under_each_light_makes_both_grey_and_the_rest_right(seed, kelvins, width, kind, tmp_path):
    shown = lit_by_two(0.7 * room(seed), from_the_right((256, 256), width), kelvins)
    photo, right = encoded(shown, np.uint16), encoded(0.7 * room(seed), np.uint16)
    if kind == "RAW":
        photo, right = (
            dng(tmp_path / "a.dng", shown),
            truewhite.correct(dng(tmp_path / "b.dng", 0.7 * room(seed)), temperature=4000),
        )
    result = truewhite.correct(photo, grey=CARDS[0], second_grey=CARDS[1])
    assert max(casts_of_cards(result)) < 1
    assert np.array_equal(result, truewhite.correct(photo, grey=CARDS[1], second_grey=CARDS[0]))
    one = min(degrees_off(truewhite.correct(photo, grey=card) / 257, right / 257) for card in CARDS)
    assert degrees_off(result / 257, right / 257) < 0.65 * one


def test_two_greys_under_one_light_give_that_light():
    photo = encoded(lit_by_two(room(), np.ones((256, 256))))
    one, two = (truewhite.correct(photo, grey=CARDS[0], second_grey=each) for each in (None, CARDS[1]))
    assert difference(decoded(one), decoded(two)) < 0.1


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (40, 3)])
def test_a_tiny_picture_is_no_trouble(size):
    photo = cv2.resize(load(TWO_LIGHTS), size)
    for options in (
        {"mixed_light": True},
        {"faded": True},
        {"grey": (0, 0, 1, 1), "second_grey": (0, 0, 1, 1)},
    ):
        assert truewhite.correct(photo, **options).shape == photo.shape


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"mixed_light": True, "grey": CARDS[0]}, "two grey rectangles"),
        ({"second_grey": CARDS[0]}, "two grey rectangles"),
        ({"mixed_light": True, "temperature": 3000}, "its own lights"),
        ({"mixed_light": True, "faded": True}, "only one of faded"),
        ({"faded": True, "series": "auto"}, "differ in each photo"),
    ],
)
def test_options_that_do_not_go_together(options, words, tmp_path):
    with pytest.raises(truewhite.UsageError, match=words):
        truewhite.correct(TWO_LIGHTS, tmp_path, **options)


def test_the_command_line(tmp_path):
    (folder := tmp_path / "in").mkdir()
    Image.fromarray(encoded(lit_by_two(room(), from_the_right((256, 256))))).save(
        cards := tmp_path / "cards.png"
    )
    Image.open(TWO_LIGHTS).save(folder / "two.png")
    Image.fromarray(skimage.data.astronaut()).save(folder / "one.png")
    out = tmp_path / "out"
    assert f"two lights in {folder / 'two.png'}; to fix one" in run("correct", folder, "-o", out).stderr
    assert "different settings" in run("correct", folder, "-o", out, "--mixed-light").stderr
    said = run("correct", folder, "-o", out, "--mixed-light", "--overwrite").stderr
    assert "only one light in 1 photo" in said and "seem to be" not in said
    assert np.array_equal(load(out / "two.png"), truewhite.correct(folder / "two.png", mixed_light=True))

    greys = [word for card in CARDS for word in ("--grey", ",".join(map(str, card)))]
    run("correct", cards, "-o", out, *greys)
    assert max(casts_of_cards(load(out / "cards.png"))) < 1
    for options in (["--mixed-light"], ["--faded"], greys):
        refused = run("sidecar", folder, "--for", "darktable", *options)
        assert (
            refused.returncode == 2
            and "cannot hold" in refused.stderr
            and "truewhite correct" in refused.stderr
        )
    assert sorted(path.name for path in folder.iterdir()) == ["one.png", "two.png"]


@needs_exiftool
def test_the_thumbnail_in_a_turned_jpeg_gets_the_map_the_same_way_up(tmp_path):
    stored = Image.open(TWO_LIGHTS).rotate(90, expand=True)
    stored.save(path := tmp_path / "a.jpg", quality=95)
    stored.reduce(4).save(small := tmp_path / "small.jpg", quality=95)
    exiftool("-overwrite_original", "-Orientation#=6", f"-IFD1:ThumbnailImage<={small}", path)
    copy = corrected(path, mixed_light=True)
    exiftool("-b", "-ThumbnailImage", "-W!", small, copy)
    assert difference(decoded(load(small)), decoded(np.array(Image.open(copy).reduce(4)))) < 3


@needs_shared
def test_ray_traced_rooms():
    errors = [
        [degrees_off(truewhite.correct(shown, mixed_light=each), right) for each in (False, True)]
        for shown, right in with_truths("mixed")
    ]
    one, two = np.mean(errors, axis=0)
    assert two < 0.8 * one


@needs_shared
def test_real_photos_with_one_light_stay_as_a_plain_run_leaves_them():
    photos = [load(path) for path in sorted(CASTS.glob("fine/*.jpg"))[::3]]
    pairs = (
        [decoded(truewhite.correct(photo, mixed_light=each)[::4, ::4]) for each in (False, True)]
        for photo in photos
    )
    assert np.mean([difference(*pair) for pair in pairs]) < 1
