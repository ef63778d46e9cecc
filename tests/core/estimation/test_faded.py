"""Finding how to restore a faded print."""

import cv2
import numpy as np
import pytest
import skimage.data
from PIL import Image

import truewhite
from benchmarks.casts import difference
from benchmarks.faded import by_auto_levels
from benchmarks.real_casts import load
from scripts.simulate_fading import KINDS, faded
from tests.helpers import decoded, dng, run
from tests.repairs import PRINT
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D65, xyz_to_lab
from truewhite.estimation.faded import _is_black_and_white
from truewhite.estimation.sample import THUMBNAIL

PHOTOS = [
    photo[::2, ::2] for photo in (skimage.data.astronaut(), skimage.data.coffee(), skimage.data.rocket())
]
ASTRONAUT = PHOTOS[0]


def restored(scan):
    return truewhite.correct(scan, faded=True)


@pytest.mark.parametrize("kind", KINDS)
def test_it_does_better_than_stretching_each_channel(kind):
    errors = [
        [difference(method(faded(photo, kind)), photo) for method in (np.asarray, by_auto_levels, restored)]
        for photo in PHOTOS
    ]
    before, stretched, ours = np.mean(errors, axis=0)
    assert ours < 0.5 * before and ours < stretched


@pytest.mark.parametrize(("lid", "degrees"), [(None, 0), (250, 0), (8, 0), (235, 4), (20, -7)])
@pytest.mark.parametrize("kind", ["red", "yellow"])
def test_a_border_and_the_scanners_lid_do_not_mislead_it(kind, lid, degrees):
    dull = (ASTRONAUT * 0.8).astype(np.uint8)  # it has no white of its own
    scan = faded(np.pad(dull, [(14, 40), (14, 14), (0, 0)], constant_values=255), kind)
    cv2.putText(scan, "JUN 74", (100, 300), cv2.FONT_HERSHEY_PLAIN, 1, (40, 40, 60))
    if lid:  # the print lies near one corner
        turn = cv2.getRotationMatrix2D((140, 150), degrees, 1) + np.array([[0, 0, 1], [0, 0, 1]]) * 4 * abs(
            degrees
        )
        scan = cv2.warpAffine(scan, turn, (420, 520), borderValue=(lid, lid, lid))
    alone = faded(dull, kind)
    framed = truewhite.apply(alone, truewhite.find_correction(scan, faded=True))
    assert difference(framed, restored(alone)) < 1.5


@pytest.mark.parametrize("kind", [None, "yellow", "red"])
def test_a_black_and_white_print_comes_out_neutral(kind):
    grey = skimage.data.camera()[::2, ::2, None].repeat(3, axis=2)
    grain = np.random.default_rng(0).normal(0, 2, grey.shape)
    scan = ((faded(grey, kind, 0.6) if kind else grey) + grain).clip(0, 255).astype(np.uint8)
    result = restored(scan)
    assert np.ptp(result, axis=2).max() <= 1 and difference(result, grey) < 6


def test_a_little_colour_is_not_taken_for_black_and_white():
    photo = skimage.data.camera()[::2, ::2, None].repeat(3, axis=2)
    photo[180:204, 190:214] = 170, 40, 40
    red, green, _ = restored(faded(photo, "yellow", 0.6))[192, 202]
    assert red > 2.0 * green


def test_a_sky_that_the_curves_leave_blue_is_not_taken_for_black_and_white():
    cloud = np.clip(skimage.data.moon()[::2, ::2, None] / 255 - 0.35, 0, 0.3) / 0.3
    sky = cv2.resize((1 - cloud) * (0.2, 0.43, 0.78) + cloud, (THUMBNAIL, THUMBNAIL))
    assert not _is_black_and_white(sky) and _is_black_and_white(sky[..., [0, 0, 0]])


def test_a_photographed_slide_is_restored_from_its_raw_file(tmp_path):
    path = dng(tmp_path / "a.dng", 0.6 * decoded(faded(ASTRONAUT, "magenta")))
    as_shot, result = truewhite.correct(path, method="as-shot"), restored(path)
    # Developing makes any RAW file lighter than the slide, so only colour is compared.
    right, before, after = (
        xyz_to_lab(decoded(each) @ SRGB.to_xyz().T, D65)[..., 1:] for each in (ASTRONAUT, as_shot, result)
    )
    assert np.linalg.norm(after - right, axis=2).mean() < 0.5 * np.linalg.norm(before - right, axis=2).mean()


def test_the_command_line(tmp_path):
    (folder := tmp_path / "in").mkdir()
    Image.open(PRINT).save(folder / "print.png")
    Image.new("RGB", (90, 60), (240, 225, 200)).save(folder / "back.png")
    said = run("correct", folder, "-o", tmp_path / "out", "--faded").stderr
    assert "back.png: it shows nothing to restore" in said and "1 corrected, 1 unchanged" in said
    assert np.array_equal(load(tmp_path / "out/print.png"), restored(load(PRINT)))
    assert "2 already done" in run("correct", folder, "-o", tmp_path / "out", "--faded").stderr
