from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import truewhite
from scripts.simulate import with_cast
from tests.helpers import decoded, encoded, still_life
from tests.shoots import OTHER_CAMERA, shoot
from truewhite.batch.shoots.series import series_lights
from truewhite.batch.shoots.shots import Shot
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


def test_frames_of_one_scene_get_one_light_though_someone_passes(tmp_path):
    for number, kelvin in enumerate((4000, 4000, 4000, 3300)):
        picture = tinted(0)[8 * number :, 8 * number :] * (1, 0.5, 1, 1)[number]
        if number == 2:
            picture[:80, :50] = (0.9, 0.1, 0.05)
        shoot(tmp_path / f"{number}.dng", picture, kelvin)
    alone = [truewhite.estimate(tmp_path / f"{number}.dng", method="grey-world") for number in (1, 2)]
    assert angular_error(*(each.illuminant for each in alone)) > 4
    together = found(tmp_path, series="auto", method="grey-world").values()
    assert [each.group for each in together] == [1, 1, 1, 2]
    assert len({each.illuminant for each in together}) == 2


def burst(mode, flashes, moods):
    """The lights that a series gives to one photo, taken several times."""
    photo = truewhite.find_correction(tinted(0), method="grey-world")
    shots = [
        Shot(Path(f"{n}.png"), replace(photo.estimate, mood=mood), replace(photo.info, flash_fired=flash))
        for n, (flash, mood) in enumerate(zip(flashes, moods, strict=True))
    ]
    lights = series_lights(shots, mode)
    return [lights[shot.path] for shot in shots]


@pytest.mark.parametrize(
    ("mode", "groups"), [("auto", [1, 2, 1, 2]), ("smooth", [1, 2, 1, 2]), ("lock", [1] * 4)]
)
def test_frames_with_flash_share_only_with_each_other_unless_locked(mode, groups):
    assert [light.group for light in burst(mode, [False, True, None, True], [None] * 4)] == groups


@pytest.mark.parametrize("mode", truewhite.SERIES)
def test_frames_share_their_mood(mode):
    moods = [light.mood for light in burst(mode, [None] * 3, [0.2, None, 0.8])]
    assert moods == pytest.approx([0.5] * 3, abs=0.01 if mode == "smooth" else 1e-9)
    assert burst(mode, [None], [None])[0].mood is None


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


@pytest.mark.parametrize("taste", [{}, {"ambience": 0.5}, {"ambience": "auto"}])
@pytest.mark.parametrize(("kelvin", "preset"), [(3400, 5000), (2800, 5500)])
def test_a_raw_file_and_its_jpeg_come_out_alike(tmp_path, taste, kelvin, preset):
    picture = tinted(0)
    # The grey is shaded: on one even value, JPEG's rounding alone can come to more than a degree.
    picture[:32, :32] = np.linspace(0.1, 0.2, 32)[:, None, None]
    (folder := tmp_path / "in").mkdir()
    shoot(folder / "raw/A.DNG", picture, kelvin, 5, preset=preset, jpeg=folder / "jpg/a.jpg")
    results = truewhite.correct(folder, tmp_path / "out", series="auto", format="png", **taste)
    greys = [decoded(np.array(Image.open(each.output)))[8:24, 8:24].mean(axis=(0, 1)) for each in results]
    assert angular_error(*greys) < 1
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


def jpeg(path, linear, camera="A"):
    exif = Image.Exif()
    exif[272] = camera
    Image.fromarray(encoded(linear)).save(path, quality=95, exif=exif)


@pytest.mark.parametrize("series", ["lock", "auto", "smooth"])
def test_one_photo_that_is_certain_does_not_outvote_the_rest(tmp_path, series):
    for number in range(5):
        jpeg(tmp_path / f"{number}.jpg", with_cast(tinted(0), 4000))
    jpeg(tmp_path / "2b.jpg", still_life(1)[..., 1:2].repeat(3, axis=2))
    alone, together = found(tmp_path), found(tmp_path, series=series)
    assert alone["2b"].illuminant == (1, 1, 1) and 1 <= alone["2b"].uncertainty < 2
    apart = angular_error(alone["2b"].illuminant, alone["0"].illuminant)
    moved = max(angular_error(together[name].illuminant, alone[name].illuminant) for name in "01234")
    assert moved < apart / 12  # half of what a plain mean of the six would give


@pytest.mark.parametrize("series", ["lock", "auto", "smooth"])
def test_each_cameras_jpegs_keep_a_cast_of_their_own(tmp_path, series):
    for number in range(6):
        camera, kelvin = [("A", 4000), ("B", 5000)][number % 2]
        jpeg(tmp_path / f"{number}.jpg", with_cast(tinted(0), kelvin), camera)
    alone, together = found(tmp_path), found(tmp_path, series=series)
    assert angular_error(alone["0"].illuminant, alone["1"].illuminant) > 3
    assert max(angular_error(together[name].illuminant, alone[name].illuminant) for name in alone) < 0.1
    assert [light.group for light in together.values()] == [1, 2] * 3


def test_a_jpeg_is_a_reference_for_another_cameras_only_with_a_note(tmp_path):
    for name in "AB":
        jpeg(tmp_path / f"{name}.jpg", with_cast(tinted(0), 4000), name)
    options = {"reference": tmp_path / "A.jpg", "grey": (0, 0, 20, 20)}
    lights = found(tmp_path, **options)
    assert lights["A"].note is None and "same white balance setting" in lights["B"].note
    assert truewhite.estimate(tmp_path / "B.jpg", **options).note == lights["B"].note
