"""`write_sidecars` and `write_style` from Python, and the table of editors."""

import subprocess
import sys

import pytest

import truewhite
from tests.helpers import dng, files_in

NEW_EDITOR = """
from truewhite.editors.sidecars import SidecarWriter, merge_into

class Writer(SidecarWriter):
    def write(self, result, balance):
        kelvin, _ = balance.temperature_and_tint()
        return merge_into(result.path.with_suffix(".txt"), result, lambda old: b"%.0f K" % kelvin)
"""
WITH_ITS_LINE = """
from truewhite.editors.table import EDITORS, Editor
EDITORS["notepad"] = Editor("notepad", advice="open it by hand")

from truewhite_hosts.cli.main import main
main()
"""


def test_a_new_editor_is_one_file_and_one_line(tmp_path):
    (tmp_path / "notepad.py").write_text(NEW_EDITOR)
    words = ["sidecar", dng(tmp_path / "a.dng"), "--for", "notepad", "--temperature", "3200"]
    result = subprocess.run(
        [sys.executable, "-c", WITH_ITS_LINE, *words], cwd=tmp_path, capture_output=True, text=True
    )
    assert "note: open it by hand\n1 written" in result.stderr
    assert (tmp_path / "a.txt").read_text() == "3200 K"


def test_advice_comes_back_only_if_a_sidecar_was_written(tmp_path, capfd):
    photo = dng(tmp_path / "a.nef")
    first, again = (truewhite.write_sidecars(photo, "adobe", temperature=3200) for _ in range(2))
    assert first[0].status == "written" and "Save Metadata" in first.advice
    assert again[0].status == "finished" and again.advice is None
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("editor", "options", "words"),
    [
        ("gimp", {}, "unknown editor"),
        (None, {}, "unknown editor"),
        ("darktable", {"workflow": "modern-4.2"}, "unknown workflow"),
        ("adobe", {"workflow": "modern"}, "only for darktable"),
        ("darktable", {"output": "copies"}, "only for adobe"),
        ("adobe", {"output": 3}, "must be a path"),
        ("darktable", {"overwrite": "False"}, "True or False"),
        ("darktable", {"format": "jpeg"}, "no option 'format'"),
    ],
)
def test_a_wrong_request_writes_no_sidecar(tmp_path, editor, options, words):
    with pytest.raises(truewhite.UsageError, match=words):
        truewhite.write_sidecars(dng(tmp_path / "a.dng"), editor, **options)
    assert files_in(tmp_path) == ["a.dng"]


def test_no_style_is_written_for_a_wrong_request_or_a_missing_photo(tmp_path):
    photo, style = dng(tmp_path / "a.dng"), tmp_path / "a.dtstyle"
    for options in ({"workflow": "old"}, {"series": "lock"}, {"overwrite": "yes"}):
        with pytest.raises(truewhite.UsageError):
            truewhite.write_style(photo, style, **options)
    with pytest.raises(truewhite.TruewhiteError, match=r"gone\.dng: "):
        truewhite.write_style(tmp_path / "gone.dng", style)
    assert files_in(tmp_path) == ["a.dng"]


@pytest.mark.parametrize("editor", ["darktable", "rawtherapee", "adobe"])
def test_a_light_that_the_user_gave_outlasts_a_run_on_the_folder(tmp_path, editor):
    def write(**options):
        [result] = truewhite.write_sidecars(photo, editor, **options)
        return result

    photo = dng(tmp_path / "a.nef")
    assert write(method="grey-world").status == "written"
    sidecar = write(temperature=2800).output
    fixed, later = sidecar.read_bytes(), write(method="grey-world")
    assert later.status == "skipped" and "--temperature" in later.message and sidecar.read_bytes() == fixed
    assert write(grey=(2, 2, 10, 10), strength=0.9).status == "written"
    assert write(method="grey-world", overwrite=True).status == "written"
    assert write(method="grey-world", strength=0.5).status == "written"
