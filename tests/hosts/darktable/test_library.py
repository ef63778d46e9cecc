"""Reading a library that darktable is writing to, and what the bridge says when it cannot go on."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.helpers import dng
from tests.hosts.darktable.driving import mixing
from truewhite.editors.darktable.steps import white_balance
from truewhite.errors import TruewhiteError
from truewhite_hosts.darktable import bridge, journal, library, panel
from truewhite_hosts.darktable.library import NotInLibrary, history_in

PHOTO = Path("a.dng")
STEPS = [white_balance([2, 1, 1.5]), mixing()]


def write(database, number):
    step = STEPS[number]
    row = (number, step.operation, step.version, step.parameters)
    database.execute("INSERT INTO history VALUES (1, ?, ?, ?, ?, 1, 0, '', NULL, 0)", row)


@pytest.fixture
def database(tmp_path, monkeypatch):
    """darktable's own connection to `library.db`, which does not wait for a lock."""
    monkeypatch.setattr(library, "PATIENCE", 0.1)
    with closing(sqlite3.connect(tmp_path / "library.db", isolation_level=None, timeout=0)) as database:
        database.executescript("""
            PRAGMA journal_mode = MEMORY;
            CREATE TABLE images (id, filename, history_end, change_timestamp);
            CREATE TABLE history (imgid, num, operation, module, op_params, enabled, multi_priority,
                                  multi_name, blendop_params, blendop_version);
            CREATE TABLE history_hash AS SELECT 1 AS imgid, x'00' AS current_hash;
            CREATE TABLE module_order AS SELECT 1 AS imgid, 2 AS version, NULL AS iop_list;
            INSERT INTO images VALUES (1, 'a.dng', 2, 0);""")
        write(database, 0)
        yield database


def test_a_history_that_is_being_written_back_is_waited_for(database, tmp_path, monkeypatch):
    moves = iter(
        [
            lambda: None,
            lambda: database.execute("INSERT INTO history (imgid, num) VALUES (1, 1)"),
            lambda: database.execute("DELETE FROM history"),
            lambda: write(database, 0),
            lambda: write(database, 1),
        ]
    )
    monkeypatch.setattr(library, "PATIENCE", 60)
    monkeypatch.setattr(library.time, "sleep", lambda _: next(moves, lambda: None)())
    assert history_in(tmp_path / "library.db", 1, PHOTO).steps == STEPS


@pytest.mark.parametrize("state", ["PRAGMA journal_mode = WAL", "BEGIN EXCLUSIVE"])
def test_a_library_with_a_log_or_a_lock_is_read_whole(database, tmp_path, state):
    if "WAL" in state:
        database.execute(state)
    write(database, 1)
    database.execute(state)
    assert history_in(tmp_path / "library.db", 1, PHOTO).steps == STEPS


def test_a_history_that_cannot_be_read_is_never_taken_for_none(database, tmp_path):
    with pytest.raises(TruewhiteError, match="steps are missing"):
        history_in(tmp_path / "library.db", 1, PHOTO)
    for number, photo in [(2, PHOTO), (1, Path("b.dng"))]:
        with pytest.raises(NotInLibrary):
            history_in(tmp_path / "library.db", number, photo)
    (tmp_path / "junk.db").write_bytes(b"junk" * 999)
    with pytest.raises(TruewhiteError, match=r"junk\.db: file is not a database"):
        history_in(tmp_path / "junk.db", 1, PHOTO)


def request_for(folder):
    photo = {"id": 1, "path": str(dng(folder / PHOTO)), "sidecar": "", "is_altered": True, "tags": []}
    return {
        "protocol": bridge.PROTOCOL,
        "task": "balance",
        "photos": [photo, photo | {"id": 2}],
        "options": {"method": "grey-world"},
        "library": str(folder / "library.db"),
        "folder": str(folder),
        "workflow": "any",
        "is_4_2": False,
        "overwrite": True,
        "is_import": False,
    }


def test_no_step_is_given_without_the_history(database, tmp_path, capsys):
    orders = []
    bridge.serve(request_for(tmp_path), lambda word, *_: orders.append(word))
    assert "error\t1\tits history cannot be read" in capsys.readouterr().out and set(orders) == {"save"}


def test_a_bug_of_ours_is_called_so_and_the_run_goes_on(database, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(panel.Panel, "balance", lambda *_: {}["key"])
    bridge.serve(request_for(tmp_path), lambda *_: None)
    said = capsys.readouterr().out
    assert all(f"error\t{number}\ta bug in Truewhite (KeyError" in said for number in (1, 2))


@pytest.mark.parametrize(
    ("change", "words"), [({"protocol": 1}, "out of date"), ({}, "from a newer Truewhite")]
)
def test_an_old_script_or_a_newer_journal_stops_the_run(database, tmp_path, change, words):
    with closing(sqlite3.connect(tmp_path / journal.NAME)) as newer:
        newer.execute("PRAGMA user_version = 2")
    (request := tmp_path / "request").write_text(json.dumps(request_for(tmp_path) | change))
    result = subprocess.run([sys.executable, "-m", bridge.__name__, request], capture_output=True, text=True)
    stop, end = result.stdout.splitlines()[-2:]
    assert stop.startswith("stop") and words in stop and end.startswith("end") and not result.stderr
