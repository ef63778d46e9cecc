import numpy as np
import pytest
from PIL import Image

import truewhite
from tests.helpers import decoded, still_life
from tests.shoots import OTHER_CAMERA, shoot
from truewhite.color.difference import angular_error


def tinted(seed):
    """A scene that misleads any estimator a little, each in its own way."""
    return 0.7 * still_life(seed) * np.exp(np.random.default_rng(seed).normal(0, 0.03) * np.array([1, 0, -1]))


def found(folder, **options):
    return {result.path.stem: result.estimate for result in truewhite.estimate_files(folder, **options)}


def test_groups_follow_the_clock_and_the_light(tmp_path):
    frames = {
        "e": (3000, 0),
        "a": (3000, 9),
        "d": (3000, 20),
        "b": (6000, 30),
        "f": (6000, 35),
        "c": (6000, 9000),
    }
    for seed, (name, (kelvin, seconds)) in enumerate(frames.items()):
        shoot(tmp_path / f"{name}.dng", tinted(seed), kelvin, seconds)
    (tmp_path / "g.dng").write_text("text")
    alone, together = found(tmp_path), found(tmp_path, series="auto")
    assert [together[name].group for name in frames] == [1, 1, 1, 2, 2, 3]
    assert len({together[name].illuminant for name in frames}) == 3
    own = [alone[name].temperature for name in "ead"]
    assert min(own) < together["a"].temperature < max(own)
    assert together["g"] is None
    assert together["c"].illuminant == pytest.approx(alone["c"].illuminant)
    assert alone["a"] == truewhite.estimate(tmp_path / "a.dng")


def test_without_times_the_numbers_in_the_names_give_the_order(tmp_path):
    for number, kelvin in ((8, 3000), (9, 3000), (10, 7000), (11, 7000), (100, 3000)):
        shoot(tmp_path / f"{number}.dng", tinted(number), kelvin)
    lights = found(tmp_path, series="auto")
    assert [lights[name].group for name in ("8", "9", "10", "11", "100")] == [1, 1, 2, 2, 3]


def test_lock_crosses_bodies_and_covers_a_black_frame(tmp_path):
    shoot(tmp_path / "a.dng", tinted(0), 4000, 0)
    shoot(tmp_path / "b.dng", tinted(1), 4000, 50_000, matrix=OTHER_CAMERA)
    shoot(tmp_path / "black.dng", 0 * tinted(0), 4000)
    shoot(tmp_path / "c.dng", tinted(2), 4000)
    shoot(tmp_path / "odd.dng", tinted(3), 9000)
    lights = found(tmp_path, series="lock")
    assert np.ptp([light.xy for light in lights.values()], axis=0).max() < 1e-6
    assert lights["black"].temperature == pytest.approx(4000, rel=0.15)
    assert angular_error(lights["a"].illuminant, lights["b"].illuminant) > 2
    assert [name for name, light in lights.items() if light.is_unsure] == ["odd"]


@pytest.mark.parametrize("taste", [{}, {"ambience": 0.5}])
def test_a_raw_file_and_its_jpeg_come_out_alike(tmp_path, taste):
    picture = tinted(0)
    picture[:32, :32] = 0.15
    (folder := tmp_path / "in").mkdir()
    shoot(folder / "raw/A.DNG", picture, 3400, 5, preset=5000, jpeg=folder / "jpg/a.jpg")
    results = truewhite.correct(folder, tmp_path / "out", series="auto", format="png", **taste)
    greys = [decoded(np.array(Image.open(each.output)))[8:24, 8:24].mean(axis=(0, 1)) for each in results]
    assert angular_error(*greys) < 1.5
    assert results[0].estimate.group == results[1].estimate.group


def test_smooth_takes_the_flicker_out_and_follows_a_lamp(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(40):
        kelvin = 5500 - 15 * number if number < 25 else 2800
        shoot(tmp_path / f"{number:02}.dng", tinted(0) * rng.normal(1, 0.01, 3), kelvin, 10 * number)
    alone, smooth = (
        np.array([1e6 / light.temperature for light in found(tmp_path, **options).values()])
        for options in ({}, {"series": "smooth"})
    )
    assert np.diff(smooth[:25]).std() < np.diff(alone[:25]).std() / 10
    assert smooth[25] - smooth[24] == pytest.approx(alone[25:28].mean() - alone[22:25].mean(), rel=0.05)


def test_a_rerun_knows_when_the_series_has_changed(tmp_path):
    for seed in range(2):
        shoot(tmp_path / f"in/{seed}.dng", tinted(seed), 4000)

    def statuses():
        return [
            result.status for result in truewhite.correct(tmp_path / "in", tmp_path / "in/out", series="lock")
        ]

    assert (statuses(), statuses()) == (["corrected"] * 2, ["finished"] * 2)
    shoot(tmp_path / "in/2.dng", tinted(2), 4300)
    assert statuses() == ["skipped", "skipped", "corrected"]


def test_one_photo_is_no_series(tmp_path):
    with pytest.raises(truewhite.UsageError, match="need a batch"):
        truewhite.estimate(tinted(0), series="auto")
    with pytest.raises(truewhite.UsageError, match="only one of"):
        truewhite.estimate_files(tmp_path, series="auto", reference="a.dng")
