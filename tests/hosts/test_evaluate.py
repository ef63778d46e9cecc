import json

import numpy as np
import pytest
import tifffile

import truewhite
from scripts.simulate import CAMERA, on_sensor
from tests.helpers import LIGHT, dng, run, scene
from truewhite.color.difference import angular_error

GREY = scene()[..., 1:2].repeat(3, axis=2)


def write_lights(path, lights):
    rows = "".join(f"{name},{','.join(map(str, light))}\n" for name, light in lights.items())
    path.write_text(f"file,r,g,b\n{rows}")


def test_a_folder_of_photos_is_scored_in_camera_rgb(tmp_path):
    (tmp_path / "day").mkdir()
    for name in ("a.dng", "day/B.DNG", "day/c.dng"):
        dng(tmp_path / name, GREY)
    wrong = LIGHT * (1.3, 1, 1)
    write_lights(tmp_path / "Lights.CSV", {"a.dng": LIGHT, "b": 255 * LIGHT, "day\\c.dng": wrong})
    result = run("evaluate", tmp_path, "--method", "grey-world", "--json")
    *photos, summary = map(json.loads, result.stdout.splitlines())
    off = float(angular_error(LIGHT, wrong))
    assert (result.returncode, result.stderr) == (0, "")
    assert [photo["angular_error"] for photo in photos] == pytest.approx([0, 0, off], abs=0.02)
    expected = {"photos": 3, "mean": off / 3, "median": 0, "trimean": off / 8, "best25": 0, "worst25": off}
    assert summary == pytest.approx(expected | {"maximum": off, "set": str(tmp_path)}, abs=0.02)

    header, row = run("evaluate", tmp_path / "Lights.CSV", "--method", "grey-world").stdout.splitlines()
    assert dict(zip(header.split(), row.split(), strict=True))["maximum"] == f"{summary['maximum']:.2f}"


def test_bad_photos_are_named_and_the_rest_are_scored(tmp_path):
    for name in ("good.dng", "pair.dng", "pair.nef"):
        dng(tmp_path / name)
    (tmp_path / "broken.jpg").write_text("text")
    write_lights(tmp_path / "lights.csv", dict.fromkeys(("gone", "pair", "broken.jpg", "good"), LIGHT))
    result = run("evaluate", tmp_path)
    gone, pair, broken = result.stderr.splitlines()
    assert (result.returncode, result.stdout.splitlines()[1].split()[0]) == (1, "1")
    assert "lights.csv: line 2: no photo named 'gone'" in gone
    assert "'pair' could be pair.dng or pair.nef" in pair
    assert broken.endswith("broken.jpg: not a photo that Truewhite can read")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no rows"),
        ("a,1,0,1", "line 2: r, g and b must be positive"),
        ('a,"1,234","2,345",987', "within 100 times"),
        ("a,1,1,1\na,1,2,1", "line 3: 'a' is in more than one row"),
    ],
)
def test_bad_labels_are_not_scored(tmp_path, rows, cause):
    dng(tmp_path / "a.dng")
    (tmp_path / "lights.csv").write_text(f"name,r,g,b\n{rows}")
    result = run("evaluate", tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


def test_a_stack_of_thumbnails(tmp_path):
    thumbnail = on_sensor(GREY[:64, :64], LIGHT)
    tifffile.imwrite(tmp_path / "set.tif", np.rint(1023 * np.sqrt([thumbnail] * 2)).astype(np.uint16))
    light = ",".join(map(str, LIGHT))
    (tmp_path / "set.csv").write_text(f"name,camera,r,g,b\n1,known,{light}\n2,other,{light}\n")
    (tmp_path / "camera_matrices.json").write_text(json.dumps({"known": CAMERA.tolist()}))
    result = run("evaluate", tmp_path, "--method", "grey-world", "--json")
    known, other, summary = map(json.loads, result.stdout.splitlines())
    assert summary["maximum"] < 0.05
    assert known["temperature"] == pytest.approx(4000, abs=10)
    assert other["tint"] > 50  # without a matrix, the sensor's green is taken for the light's

    (tmp_path / "set.csv").write_text(f"name,r,g,b\n1,{light}\n")
    assert "set.tif: expected 1 RGB thumbnails" in run("evaluate", tmp_path).stderr


def test_python_hears_of_each_error_photo_and_set_in_turn(tmp_path, capsys):
    dng(tmp_path / "a.dng", GREY)
    write_lights(tmp_path / "lights.csv", {"a": LIGHT, "gone": LIGHT})
    heard = []
    callbacks = dict.fromkeys(("on_error", "on_photo", "on_set"), heard.append)
    good, missing = truewhite.evaluate([tmp_path, tmp_path / "no.csv"], method="grey-world", **callbacks)
    assert heard == [*good.errors, *good.photos, good, *missing.errors, missing] and len(heard) == 5
    assert good.scores.maximum == good.photos[0].angular_error < 0.02 and missing.scores is None
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "wrong",
    [{"sets": []}, {"sets": 5}, {"method": "chart"}, {"model": "no.onnx"}, {"on_set": 1}, {"grey": 1}],
)
def test_a_wrong_argument_is_a_usage_error(wrong):
    with pytest.raises(truewhite.UsageError):
        truewhite.evaluate(**{"sets": "lights.csv"} | wrong)
