"""The report's file. tests/core/reviewing has its page in browsers."""

import base64
import io
import json
import re

import numpy as np
import pytest
from PIL import Image

import truewhite
from tests.helpers import still_life
from tests.shoots import shoot
from truewhite.batch.shoots import report


def test_a_copy_that_is_kept_is_shown_as_it_is(tmp_path):
    photo = shoot(tmp_path / "a.dng", still_life(0), 4000)
    truewhite.correct(photo, tmp_path / "out", exposure=-3)
    [result] = truewhite.correct(photo, tmp_path / "out", report=tmp_path / "shoot.html")
    [row] = json.loads(re.search('id="report">(.*)</script>', (tmp_path / "shoot.html").read_text())[1])[
        "photos"
    ]
    before, after = (np.mean(Image.open(io.BytesIO(base64.b64decode(each)))) for each in row["previews"])
    assert (result.status, row["problem"]) == ("skipped", "skipped") and after < before / 2


def test_only_a_report_is_replaced(tmp_path, monkeypatch):
    photo = shoot(tmp_path / "a.dng", still_life(0), 4000)
    (tmp_path / "mine.html").write_text("mine")
    for name in ("a.dng", "mine.html"):
        with pytest.raises(truewhite.UsageError):
            truewhite.correct(photo, tmp_path / "out", report=tmp_path / name, overwrite=True)
    monkeypatch.setattr(report, "MAX_PHOTOS", 0)
    with pytest.raises(truewhite.UsageError, match="at most"):
        truewhite.estimate_files(photo, report=tmp_path / "new.html")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.dng", "mine.html"]


def test_messages_on_the_page_name_no_folders(tmp_path):
    client = tmp_path / "Private client (2027)"
    for name in "abc":
        client.mkdir(exist_ok=True)
        shoot(client / f"in/{name}.dng", still_life(0), 4000)
    (table := client / "lights.csv").write_text("path,temperature,tint\nc.dng,warm,0\n")
    truewhite.correct(client / "in/a.dng", client / "my out", exposure=1)
    (client / "my out/b.tif").write_text("text")
    truewhite.correct(client / "in", client / "my out", table=table, report=tmp_path / "shoot.html")
    page = (tmp_path / "shoot.html").read_text()
    assert all(words in page for words in ('"a.tif was made with', '"b.tif exists', '"lights.csv'))
    assert not any(folder in page for folder in (tmp_path.name, "Private", "2027)", "my out"))
