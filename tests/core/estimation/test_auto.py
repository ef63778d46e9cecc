"""The shipped models, on generated pictures. None of these scenes was trained on."""

import os
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import skimage.data

import truewhite
from scripts.simulate import CAMERA, camera_light, digitize, mosaic, on_sensor, save_dng, with_cast
from tests.helpers import COMMAND, SAMPLES, decoded, difference, encoded, files_in, run, still_life
from truewhite import PhotoInfo
from truewhite.color.camera_matrices import CameraMatrices
from truewhite.color.difference import angular_error
from truewhite.color.spaces import LINEAR_REC2020
from truewhite.estimation import chroma, model, raw
from truewhite.estimation.sample import Sample
from truewhite.formats.raw.sensor import unknown_camera

LIGHTS = [(2500, 0), (3000, 5), (4000, 25), (5500, 10), (9000, 10)]
CASTS = [(3200, 0), (4200, 0), (12000, 10), (6000, 60)]


def sensor_sample(linear, light, as_shot=None):
    rgb = on_sensor(linear[::4, ::4], light)
    return Sample(rgb, np.ones((64, 64), bool), PhotoInfo.of(CameraMatrices((CAMERA,)), as_shot))


def measured(sample):
    return raw.estimate(sample)


def test_raw_files_under_many_lights(tmp_path):
    errors, claimed = [], []
    for seed in range(20):
        light = camera_light(*LIGHTS[seed % len(LIGHTS)])
        path = save_dng(tmp_path / "a.dng", digitize(mosaic(on_sensor(0.7 * still_life(seed), light))))
        found = truewhite.estimate(path)  # every file says daylight
        errors.append(angular_error(found.illuminant, light))
        claimed.append(found.uncertainty)
    assert np.mean(errors) < 1.8
    assert np.mean(np.less(errors, claimed)) >= 0.85
    assert np.mean(claimed) < 5


def test_exposure_changes_nothing_and_turning_the_scene_little():
    light, picture = camera_light(3500), still_life(0)[::4, ::4].repeat(4, 0).repeat(4, 1)
    plain = measured(sensor_sample(picture, light)).light
    assert angular_error(measured(sensor_sample(picture / 100, light)).light, plain) < 0.02
    for other in (np.rot90(picture), picture[:, ::-1]):
        assert angular_error(measured(sensor_sample(other, light)).light, plain) < 0.5


def test_exposure_and_orientation_change_nothing_in_the_histograms():
    def by_histograms(picture):
        sample = sensor_sample(picture, camera_light(3500))
        thumbnail, features = (
            np.ones((1, 4, 176, 176)),
            model.run_scene(np.ones((176, 176, 3)), None).features,
        )
        unused = {name: each[None] for name, each in zip(model.FEATURES, features, strict=True)}
        return raw.summarise(
            model.run("sensor", [sample], None, thumbnail=thumbnail, **unused)[0], sample
        ).light

    picture = still_life(0)[::4, ::4].repeat(4, 0).repeat(4, 1)
    for other in (picture / 100, np.rot90(picture), picture[:, ::-1]):
        assert angular_error(by_histograms(other), by_histograms(picture)) < 0.02


def test_cameras_with_no_matrix_or_strange_channels():
    to_wide = LINEAR_REC2020.from_xyz() @ np.linalg.inv(CAMERA)
    wide = CameraMatrices((LINEAR_REC2020.from_xyz(),))
    errors = []
    for seed in range(10):
        light = camera_light(*LIGHTS[seed % len(LIGHTS)])
        sample = sensor_sample(still_life(seed), light)
        unknown = measured(replace(sample, info=PhotoInfo.of(unknown_camera()))).light
        mixed = measured(replace(sample, rgb=sample.rgb @ to_wide.T, info=PhotoInfo.of(wide))).light
        errors.append(angular_error([unknown, np.linalg.solve(to_wide, mixed)], light))
    assert (np.mean(errors, axis=0) < 2.2).all()


def test_the_as_shot_value_decides_only_what_the_picture_leaves_open():
    light = camera_light(5000, 10)
    wall = np.full((256, 256, 3), (0.4, 0.28, 0.15)) * np.linspace(0.7, 1, 256)[:, None]
    alone, helped = (measured(sensor_sample(wall, light, as_shot=shot)) for shot in (None, light))
    assert angular_error(helped.light, light) < 0.7 * angular_error(alone.light, light)
    assert alone.uncertainty > 6

    clear, misled = (
        measured(sensor_sample(still_life(1), light, as_shot=shot)).light
        for shot in (None, camera_light(2850))
    )
    assert angular_error(clear, misled) < 0.05


def test_a_belief_gives_its_middle_and_the_radius_of_nine_tenths():
    rng = np.random.default_rng(0)
    sample = replace(
        sensor_sample(still_life(0), np.ones(3)), info=PhotoInfo.of(CameraMatrices((chroma.MEAN_CAMERA,)))
    )
    for middle in rng.uniform(-0.2, 0.2, (10, 2)):
        belief = np.exp(-((chroma.NODES - middle) ** 2).sum(axis=1) / (2 * 0.08**2))
        guess = raw.summarise(belief, sample)
        assert chroma.to_chroma(guess.light) == pytest.approx(middle, abs=0.003)
        drawn = chroma.from_chroma(rng.normal(middle, 0.08, (4000, 2)))
        assert 0.87 < (angular_error(drawn, guess.light) < np.sqrt(guess.uncertainty**2 - 4)).mean() < 0.96


def test_casts_are_removed_once_and_for_all():
    before, after, again = [], [], []
    for seed in range(12):
        right = still_life(seed)
        shown = encoded(with_cast(right, *CASTS[seed % len(CASTS)]))
        once = truewhite.correct(shown)
        before.append(difference(decoded(shown), right))
        after.append(difference(decoded(once), right))
        again.append(difference(decoded(truewhite.correct(once)), decoded(once)))
    assert np.mean(after) < 0.3 * np.mean(before)
    assert np.mean(again) < 0.3


def test_a_balanced_photo_is_left_exactly_as_it_is():
    photo = skimage.data.immunohistochemistry()
    assert np.array_equal(truewhite.correct(photo), photo)


@pytest.mark.parametrize("color", [(0.7, 0.55, 0.03), (0.05, 0.25, 0.02)])
def test_a_coloured_backdrop_is_no_cast(color):
    picture = np.full((256, 256, 3), color) * np.linspace(0.6, 1, 256)[:, None]
    picture[96:192, 80:176] = still_life(2)[:96, :96]
    assert difference(decoded(truewhite.correct(encoded(picture))), picture) < 1.5


def test_the_summary_names_the_unsure(tmp_path):
    wall = np.full((256, 256, 3), (0.4, 0.2, 0.08))
    for name, picture in (("clear", still_life(3)), ("wall", wall)):
        save_dng(tmp_path / f"{name}.dng", digitize(mosaic(on_sensor(picture, camera_light(4000)))))
    named, advice, summary = run("estimate", tmp_path).stderr.splitlines()
    assert named.startswith(f"unsure: {tmp_path / 'wall.dng'}: ")
    assert "--grey" in advice and summary.startswith("2 estimated, in")
    assert summary.endswith(f"1 of them worth a look: truewhite review {tmp_path}")


def test_a_model_of_ones_own(tmp_path):
    photo, own, out = SAMPLES / "astronaut_tungsten.dng", tmp_path / "private.onnx", tmp_path / "out"
    own.write_bytes(model.SHIPPED["sensor"].read_bytes() + b"\x32\x04mine")  # with a doc string
    with_own, with_shipped = truewhite.estimate(photo, model=own), truewhite.estimate(photo)
    assert (
        with_own.model != with_shipped.model and replace(with_own, model=with_shipped.model) == with_shipped
    )
    assert truewhite.correct(photo, out, model=own)[0].status == "corrected"
    assert b"private" not in (out / "astronaut_tungsten.tif").read_bytes()
    assert [truewhite.correct(photo, out, model=m)[0].status for m in (own, None)] == ["finished", "skipped"]

    version = b"truewhite_version\x12\x01"
    later = own.read_bytes().replace(version + b"1", version + b"2")
    for number, (content, cause) in enumerate(((b"text", "not an ONNX model"), (later, "later version"))):
        (bad := tmp_path / f"{number}.onnx").write_bytes(content)
        with pytest.raises(truewhite.TruewhiteError, match=f"{number}.onnx: .*{cause}"):
            truewhite.estimate(photo, model=bad)
    for options in ({"model": tmp_path / "none.onnx"}, {"model": own, "method": "grey-world"}):
        with pytest.raises(truewhite.UsageError):
            truewhite.estimate(photo, **options)


def test_the_runtime_starts_no_telemetry(tmp_path):
    """With it on, the runtime stores a device identifier under the home folder."""
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    subprocess.run([COMMAND, "estimate", SAMPLES], env=environment, check=True, capture_output=True)
    assert files_in(tmp_path) == []


def test_the_models_are_small():
    assert sum(path.stat().st_size for path in model.SHIPPED.values()) < 20_000_000
