import os
import shutil

import pytest

from tests.helpers import files_in, run

THEIRS = 'require "tools/script_manager"'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", os.fspath(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return tmp_path / ".config/darktable"


def test_it_leaves_room_for_darktables_own_scripts_and_then_joins_them(folder):
    assert run("install", "darktable").returncode == 0
    assert not (folder / "lua").exists() and run("doctor", "darktable").returncode == 0

    # As darktable's installer of scripts does.
    (folder / "lua/tools").mkdir(parents=True)
    (folder / "luarc").write_text(THEIRS)
    result = run("doctor", "darktable")
    assert result.returncode == 1 and "luarc no longer starts it" in result.stdout
    run("install", "darktable"), run("install", "darktable")
    assert (folder / "lua/truewhite/truewhite.lua").exists() and not (folder / "truewhite").exists()
    assert (folder / "luarc").read_text().count("truewhite/start") == 1

    assert run("uninstall", "darktable").returncode == 0
    assert files_in(folder) == ["luarc"] and (folder / "luarc").read_text() == THEIRS
    assert not (folder / "lua/truewhite").exists()


def test_uninstalling_leaves_nothing(folder):
    run("install", "darktable")
    shutil.copytree(folder, portable := folder.with_name("portable"))
    run("uninstall", "darktable", "--folder", portable)
    assert not list(portable.iterdir()) and files_in(folder)
