import json
import subprocess
import threading

import numpy as np
import pytest

import truewhite
from tests.helpers import COMMAND, run, still_life
from tests.shoots import shoot, with_chart
from truewhite.color.difference import angular_error
from truewhite.storage import cameras

CAMERA = "Truewhite Simulated"


def misleading(seed):
    return 0.7 * still_life(seed) * (1.2, 1, 1.2)


def test_chart_shots_teach_an_offset_that_later_runs_use_and_name(tmp_path):
    for seed in range(8):
        shoot(tmp_path / f"charts/{seed}.dng", with_chart(misleading(seed), pitch=30), 4500 + 300 * seed)
    photo = shoot(tmp_path / "later.dng", misleading(9), 5500)
    other = shoot(tmp_path / "other.dng", misleading(9), 5500, model="Another")
    truth = truewhite.estimate(photo, temperature=5500, tint=5).illuminant
    before = truewhite.estimate(photo)
    truewhite.correct(photo, tmp_path / "out")

    result = run("calibrate", tmp_path / "charts")
    assert (result.returncode, result.stdout.startswith(f"{CAMERA}: an offset of")) == (0, True)
    after = truewhite.estimate(photo)
    assert angular_error(after.illuminant, truth) < 0.7 * angular_error(before.illuminant, truth)
    assert truewhite.estimate(photo, calibration=False) == truewhite.estimate(other) == before
    shown = run("estimate", photo, "--json")
    assert json.loads(shown.stdout)["calibration"] == CAMERA
    assert f"used the calibration of {CAMERA}" in shown.stderr
    assert "calibration" not in json.loads(run("estimate", photo, "--json", "--no-calibration").stdout)
    assert truewhite.correct(photo, tmp_path / "out")[0].status == "skipped"

    assert run("calibrate").stdout.startswith(f"{CAMERA}: red x 0.9")
    assert run("calibrate", "--forget", CAMERA).returncode == 0
    assert truewhite.estimate(photo) == before


def test_too_few_shots_store_nothing(tmp_path):
    shoot(tmp_path / "a.dng", with_chart(misleading(0)), 4000)
    shoot(tmp_path / "b.dng", misleading(0), 4000)
    result = run("calibrate", tmp_path)
    assert (result.returncode, cameras.location().exists()) == (1, False)
    assert "b.dng: found no colour chart" in result.stderr
    assert "needs at least 3 shots" in result.stderr


def test_a_table_or_a_rectangle_gives_the_lights_too(tmp_path):
    rows = ["name,r,g,b"]
    for seed in range(4):
        picture = misleading(seed)
        picture[:24, :24] = 0.2
        light = truewhite.estimate(
            shoot(tmp_path / f"{seed}.dng", picture, 5500), grey=(2, 2, 20, 20)
        ).illuminant
        rows.append(f"{seed},{','.join(map(str, light))}")
    (tmp_path / "lights.csv").write_text("\n".join(rows))
    for arguments in ([tmp_path / "lights.csv"], [tmp_path, "--grey", "0,0,24,24"]):
        cameras.write_cameras({"kept": (1.0, 1.0)})
        assert run("calibrate", *arguments).returncode == 0
        assert list(cameras.read_cameras()) == [CAMERA, "kept"]
        assert cameras.read_cameras()[CAMERA][0] < 0.98


def test_version_1_of_the_file(tmp_path):
    photo = shoot(tmp_path / "a.dng", misleading(0), 4000)
    plain = truewhite.estimate(photo).illuminant
    cameras.location().write_text(
        '{"version": 1, "cameras": {"Truewhite Simulated": {"red": 1.1, "blue": 0.95}}}'
    )
    assert truewhite.estimate(photo).illuminant == pytest.approx(np.multiply(plain, (1.1, 1, 0.95)))


@pytest.mark.parametrize(("text", "cause"), [("[", "damaged"), ('{"version": 2}', "later version")])
def test_a_file_that_cannot_be_read_is_named_and_kept(tmp_path, text, cause):
    cameras.location().write_text(text)
    for command in ("estimate", "calibrate"):
        result = run(command, shoot(tmp_path / "a.dng", misleading(0), 4000))
        assert (result.returncode, result.stderr.count("\n"), cause in result.stderr) == (1, 1, True)
    assert cameras.location().read_text() == text


def labelled_shots(folder, model):
    for seed in range(3):
        shoot(folder / f"{seed}.dng", misleading(seed), 5500, model=model)
    (folder / "lights.csv").write_text("name,r,g,b\n" + "".join(f"{seed},0.5,1,0.7\n" for seed in range(3)))
    return folder / "lights.csv"


def test_runs_at_the_same_time_keep_each_others_cameras(tmp_path):
    tables = [labelled_shots(tmp_path / name, name) for name in "ABC"]
    runs = [subprocess.Popen([COMMAND, "calibrate", table]) for table in tables]
    assert [each.wait() for each in runs] == [0, 0, 0]
    assert list(cameras.read_cameras()) == [f"Truewhite {name}" for name in "ABC"]


def test_a_second_change_waits_for_the_first():
    def add_b():
        with cameras.editing_cameras() as known:
            known["b"] = (1.0, 1.0)

    with cameras.editing_cameras() as known:
        (other := threading.Thread(target=add_b)).start()
        other.join(0.3)
        known["a"] = (1.0, 1.0)
    other.join()
    assert list(cameras.read_cameras()) == ["a", "b"]


def test_a_rectangle_with_no_photos_is_named(tmp_path):
    for paths in ([], [labelled_shots(tmp_path, "A")]):
        result = run("calibrate", *paths, "--grey", "0,0,9,9")
        assert result.returncode == 0 and "note: --grey is not used" in result.stderr


def test_python_calibrates_lists_and_forgets(tmp_path):
    done = truewhite.calibrate([labelled_shots(tmp_path / "a", "A"), tmp_path / "missing.dng"])
    assert truewhite.calibrated_cameras() == {"Truewhite A": done.cameras["Truewhite A"].gains}
    assert ["missing.dng" in error for error in done.errors] == [True]
    for call in (
        lambda: truewhite.forget_camera("Truewhite B"),
        lambda: truewhite.forget_camera(["Truewhite A"]),
        lambda: truewhite.calibrate([]),
        lambda: truewhite.calibrate(tmp_path, grey=(1, 2)),
    ):
        with pytest.raises(truewhite.UsageError):
            call()
    truewhite.forget_camera("Truewhite A")
    assert truewhite.calibrated_cameras() == {}


def test_forgetting_beside_photos_changes_nothing_unless_both_can_be_done(tmp_path):
    table = labelled_shots(tmp_path, "A")
    cameras.write_cameras({"old": (1.0, 1.0)})
    assert run("calibrate", table, "--forget", "unknown").returncode == 2
    assert run("calibrate", tmp_path / "missing.dng", "--forget", "old").returncode == 1
    assert list(cameras.read_cameras()) == ["old"]
    for name in ("old", "Truewhite A"):
        assert run("calibrate", table, "--forget", name).returncode == 0
        assert list(cameras.read_cameras()) == ["Truewhite A"]
