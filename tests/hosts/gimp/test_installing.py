import json
import os
import sys

import pytest

from tests.helpers import files_in, run
from truewhite_hosts.gimp import installing

FOLDERS = [
    ".config/GIMP/2.10",
    ".config/GIMP/3.0",
    ".config/GIMP/3.2",
    ".var/app/org.gimp.GIMP/config/GIMP/3.0",
]


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", os.fspath(tmp_path))
    monkeypatch.setenv("PATH", "")
    for name in ("XDG_CONFIG_HOME", "GIMP2_DIRECTORY", "GIMP3_DIRECTORY"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def make(home, *folders):
    for folder in folders:
        (home / folder / "plug-ins").mkdir(parents=True)
        (home / folder / "plug-ins/theirs.py").write_text("theirs")


def test_every_version_gets_it_and_only_our_files_go_again(home):
    make(home, ".config/GIMP/2.8", *FOLDERS)
    before = files_in(home)
    assert run("install", "gimp").returncode == run("install", "GIMP").returncode == 0
    launchers = sorted(home.rglob("truewhite.py"))
    assert launchers == [home / folder / "plug-ins/truewhite/truewhite.py" for folder in FOLDERS]
    assert [path.read_text().split()[1] for path in launchers] == ["python2", "python3", "python3", "python3"]
    assert all(os.access(path, os.X_OK) for path in launchers)

    (compiled := launchers[1].with_name("truewhite_gimp") / "__pycache__").mkdir()
    (compiled / "flow.cpython-313.pyc").touch()
    launchers[0].with_name("notes.txt").touch()
    assert run("uninstall", "gimp").returncode == 0
    assert set(files_in(home)) == {*before, ".config/GIMP/2.10/plug-ins/truewhite/notes.txt"}
    assert not launchers[1].parent.exists()


@pytest.mark.parametrize(
    ("platform", "folder"),
    [("darwin", "Library/Application Support/GIMP/3.0"), ("win32", "roaming/GIMP/2.10")],
)
def test_the_folders_of_other_systems(home, monkeypatch, platform, folder):
    make(home, folder, ".config/GIMP/3.0")
    monkeypatch.setenv("APPDATA", os.fspath(home / "roaming"))
    monkeypatch.setattr(sys, "platform", platform)
    assert installing.folders() == [home / folder]


def test_with_no_gimp_it_says_so_and_takes_a_folder(home):
    result = run("install", "gimp")
    assert result.returncode == 1 and "--folder" in result.stderr and not files_in(home)
    make(home, "portable")
    assert run("install", "gimp", "--folder", home / "portable").returncode == 0
    assert run("doctor", "gimp", "--folder", home / "portable").returncode == 0


def test_a_file_of_the_same_name_is_left_alone(home):
    (theirs := home / FOLDERS[1] / "plug-ins/truewhite/truewhite.py").parent.mkdir(parents=True)
    theirs.write_text("theirs")
    assert "not ours" in run("install", "gimp").stderr
    run("uninstall", "gimp")
    assert files_in(theirs.parent) == ["truewhite.py"] and theirs.read_text() == "theirs"


def test_a_record_that_points_outside_deletes_nothing(home):
    make(home, FOLDERS[1])
    run("install", "gimp")
    (home / FOLDERS[1] / "plug-ins/truewhite/installed.json").write_text('{"files": ["../theirs.py"]}')
    assert "damaged" in run("uninstall", "gimp").stderr
    assert (home / FOLDERS[1] / "plug-ins/theirs.py").exists()


def test_doctor_finds_a_core_that_has_moved(home):
    make(home, FOLDERS[1])
    assert run("doctor", "gimp").returncode == 1
    run("install", "gimp")
    sound = run("doctor")
    assert sound.returncode == 0 and "can reach Truewhite" in sound.stdout
    record = home / FOLDERS[1] / "plug-ins/truewhite/installed.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"python": os.fspath(home / "gone")}))
    moved = run("doctor")
    assert moved.returncode == 1 and "could not be started" in moved.stdout and "install gimp" in moved.stdout
