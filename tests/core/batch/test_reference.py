import numpy as np
import pytest
from PIL import Image

import truewhite
from scripts.simulate import with_cast
from tests.helpers import SHARED, decoded, encoded, needs_shared, run, still_life
from tests.shoots import OTHER_CAMERA, shoot, with_chart
from truewhite.color.difference import angular_error

GREY = np.full((128, 128, 3), 0.15)


def off_neutral(pixels):
    return angular_error(decoded(pixels)[8:-8, 8:-8].mean(axis=(0, 1)), np.ones(3))


@pytest.mark.parametrize(("angle", "pitch"), [(0, 40), (90, 60), (200, 20), (-20, 105)])
def test_a_chart_is_found_at_any_angle_whole_or_in_part(angle, pitch):
    picture = with_chart(still_life(angle % 7) * (1, 0.6, 0.3), angle, pitch)
    noisy = with_cast(picture, 3500, 20) + np.random.default_rng(0).normal(0, 0.002, picture.shape)
    found = truewhite.estimate(encoded(noisy), method="chart")
    assert (found.method, found.note) == ("chart", None)
    assert angular_error(found.illuminant, with_cast(np.ones(3), 3500, 20)) < 0.5


def test_a_small_chart_in_a_large_photo():
    picture = with_chart(still_life(0).repeat(4, axis=0).repeat(6, axis=1).astype(np.float32), 10, 24)
    assert truewhite.estimate(picture, method="chart").note is None


def test_the_light_is_carried_to_other_bodies_and_to_jpegs(tmp_path):
    reference = shoot(tmp_path / "chart.dng", with_chart(still_life(0)), 3300)
    shoot(tmp_path / "in/other.dng", GREY, 3300, matrix=OTHER_CAMERA)
    shoot(tmp_path / "in/pair.dng", GREY, 3300, preset=4200, jpeg=tmp_path / "in/pair.jpg")
    shoot(tmp_path / "unseen.dng", GREY, 3300, jpeg=tmp_path / "in/lone.jpg")
    results = truewhite.correct(tmp_path / "in", tmp_path / "out", reference=reference, format="png")
    angles = [float(off_neutral(np.array(Image.open(result.output)))) for result in results]
    assert angles == pytest.approx([0] * 4, abs=1.5)  # a JPEG rounds its weak blue
    assert [result.path.name for result in results if result.message] == ["lone.jpg"]
    assert {result.estimate.method for result in results} == {"reference"}


def test_a_jpeg_or_a_rectangle_or_a_card_as_the_reference(tmp_path):
    picture = still_life(1)
    picture[:40, :40] = 0.2
    shoot(tmp_path / "scene.dng", picture, 4000, jpeg=tmp_path / "scene.jpg")
    card = shoot(tmp_path / "card.dng", GREY, 4000)
    for options in (
        {"reference": tmp_path / "scene.dng", "grey": (4, 4, 28, 28)},
        {"reference": tmp_path / "scene.jpg", "grey": (4, 4, 28, 28)},
        {"reference": card},
    ):
        assert off_neutral(truewhite.correct(card, **options)) < 1


def test_a_reference_with_nothing_grey_stops_the_run(tmp_path):
    photo = shoot(tmp_path / "a.dng", still_life(0), 4000)
    result = run("correct", photo, "-o", tmp_path / "out", "--reference", photo)
    assert (result.returncode, (tmp_path / "out").exists()) == (1, False)
    assert f"{photo}: found no colour chart" in result.stderr


# The middles of the light and middle greys, as shares of the picture's width and height.
CHARTS = {
    "canon_g2_0304.crw": [(0.285, 0.77), (0.43, 0.77), (0.575, 0.77)],
    "canon_g2_0305.crw": [(0.49, 0.70), (0.72, 0.70), (0.93, 0.70)],
    "canon_g2_0313.crw": [(0.46, 0.69), (0.72, 0.69), (0.93, 0.69)],
    "colorchart.dng": [(0.455, 0.81), (0.525, 0.81), (0.59, 0.81)],
    "kodak_dc120_08.kdc": [(0.05, 0.5), (0.17, 0.5), (0.29, 0.5)],
    "nikon_d2h.nef": [(0.395, 0.69), (0.465, 0.69), (0.535, 0.69)],
    "remosaiced_xtrans.dng": [(0.395, 0.69), (0.465, 0.69), (0.535, 0.69)],
}


@needs_shared
@pytest.mark.parametrize("name", CHARTS)
def test_real_charts_come_out_neutral(name):
    photo = SHARED / "raw" / name
    pixels = truewhite.correct(photo, reference=photo, exposure=-1)
    height, width = pixels.shape[:2]
    greys = []
    for x, y in CHARTS[name]:
        patch = pixels[
            int((y - 0.02) * height) : int((y + 0.02) * height),
            int((x - 0.015) * width) : int((x + 0.015) * width),
        ]
        greys.append(decoded(patch).mean(axis=(0, 1)))
    assert angular_error(np.mean(greys, axis=0), np.ones(3)) < 1
