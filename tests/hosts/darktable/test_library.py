"""Reading a library that darktable is writing to, and what the bridge says when it cannot go on."""

import io
import json
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.helpers import ROOT, dng
from tests.hosts.darktable.driving import mixing
from truewhite import messages
from truewhite.editors.darktable import journal, library, panel
from truewhite.editors.darktable.library import NotInLibrary, history_in
from truewhite.editors.darktable.steps import white_balance
from truewhite.errors import TruewhiteError
from truewhite_hosts.darktable import bridge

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


def heard(data):
    """The word, the id and the text of each of the bridge's messages."""
    stream, said = io.BytesIO(data), []
    with suppress(EOFError):
        while True:
            fields, [text] = messages.receive(stream)
            said.append((fields["word"], fields["id"], text.decode()))
    return said


class Idle(bridge.Script):
    """A script that carries out no order."""

    order = bridge.Script.say


def served(request):
    bridge.serve(request, script := Idle(None, io.BytesIO()))
    return heard(script.answers.getvalue())


def test_no_step_is_given_without_the_history(database, tmp_path):
    said = served(request_for(tmp_path))
    assert [word for word, _, _ in said] == ["total", "save", "error", "save", "error"]
    assert said[2][1] == 1 and said[2][2].startswith("its history cannot be read")


def test_a_bug_of_ours_is_called_so_and_the_run_goes_on(database, tmp_path, monkeypatch):
    monkeypatch.setattr(panel.DarktablePanel, "balance", lambda *_: {}["key"])
    said = served(request_for(tmp_path))
    assert [number for _, number, text in said if text.startswith("a bug in Truewhite (KeyError")] == [1, 2]


def test_every_image_gets_an_outcome_whatever_its_path(database, tmp_path, monkeypatch):
    monkeypatch.setattr(panel.DarktablePanel, "balance", lambda *_: "balanced")
    (tmp_path / "link").symlink_to(tmp_path)
    request, names = request_for(tmp_path), ["a.dng", "link/a.dng", "._a.dng", "a.exr", "gone.dng"]
    first = request["photos"][0]
    request["photos"] = [first | {"id": n, "path": str(tmp_path / name)} for n, name in enumerate(names, 1)]
    outcomes = {number: word for word, number, _ in served(request) if number}
    assert outcomes == {1: "balanced", 2: "balanced", 3: "kept", 4: "error", 5: "error"}


def test_a_reference_with_no_chart_is_estimated_and_a_missing_one_stops(database, tmp_path, monkeypatch):
    monkeypatch.setattr(panel.DarktablePanel, "balance", lambda _, photo, found, *more: found.estimate.method)
    request = request_for(tmp_path)
    said = served(request | {"options": {"reference": str(ROOT / "sample_images/astronaut_tungsten.dng")}})
    assert "shows no chart" in said[0][2] and [word for word, _, _ in said[2:]] == ["reference"] * 2
    with pytest.raises(TruewhiteError, match=r"gone\.dng cannot be used: "):
        served(request | {"options": {"reference": str(tmp_path / "gone.dng")}})


def bridge_with(request_file):
    return subprocess.run([sys.executable, "-m", bridge.__name__, request_file], capture_output=True)


def test_a_newer_journal_stops_the_run(database, tmp_path):
    with closing(sqlite3.connect(tmp_path / journal.NAME)) as newer:
        newer.execute("PRAGMA user_version = 2")
    with (tmp_path / "request").open("wb") as file:
        messages.send(file, {"protocol": bridge.PROTOCOL}, [[json.dumps(request_for(tmp_path)).encode()]])
    result = bridge_with(file.name)
    stop, end = heard(result.stdout)[-2:]
    assert (stop[0], end[0], result.stderr) == ("stop", "end", b"") and "from a newer Truewhite" in stop[2]


@pytest.mark.parametrize("request_", ['{"protocol": 1, "photos": ["é"]}', '{"protocol": 99, "sizes": []}\n'])
def test_a_script_of_another_version_is_told_so_on_standard_error(tmp_path, request_):
    (tmp_path / "request").write_text(request_, "utf-8")
    result = bridge_with(tmp_path / "request")
    assert not result.stdout and result.stderr.startswith(b"the script is out of date: run")
