import csv
import io
import os

import numpy as np
import pytest
from PIL import Image

import truewhite
from scripts.simulate import with_cast
from tests.helpers import dng, encoded, run, scene, warm


def test_a_table_goes_out_is_edited_and_comes_back(tmp_path):
    dng(tmp_path / "=1+1.dng")
    dng(tmp_path / 'b, "é".dng')
    Image.fromarray(encoded(scene() * (0.3, 0.7, 2))).save(tmp_path / os.fsdecode(b"blue\xff.png"))
    (tmp_path / "broken.jpg").write_text("text")
    printed = run("estimate", ".", "--csv", "--method", "grey-world", cwd=tmp_path).stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert [row["path"] for row in rows] == ["./=1+1.dng", 'b, "é".dng', r"blue\udcff.png", "broken.jpg"]
    assert (rows[2]["temperature"], rows[3]["temperature"]) == ("100000", "")

    rows[1] |= {"temperature": "3100 K", "tint": "-12.5"}
    with (tmp_path / "lights.csv").open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.DictWriter(file, rows[0], delimiter=";")
        table.writeheader()
        for row in reversed(rows):
            table.writerow(
                {name: cell if name == "path" else cell.replace(".", ",") for name, cell in row.items()}
            )
    before = truewhite.estimate_files(tmp_path, method="grey-world")
    after = truewhite.estimate_files(tmp_path, table=tmp_path / "lights.csv")
    for number in (0, 2):
        assert after[number].estimate.illuminant == pytest.approx(
            before[number].estimate.illuminant, rel=1e-5
        )
    edited = after[1].estimate
    assert (edited.method, round(edited.temperature), round(edited.tint, 1)) == ("table", 3100, -12.5)


def test_a_picture_with_no_cast_stays_exactly_as_it_is(tmp_path):
    Image.fromarray(warm(np.uint8)).save(photo := tmp_path / "a.png")
    (tmp_path / "t.csv").write_text(run("estimate", photo, "--csv", "--method", "as-shot").stdout)
    assert run("correct", photo, "-o", tmp_path / "out", "--from", tmp_path / "t.csv").returncode == 0
    assert np.array_equal(Image.open(tmp_path / "out/a.png"), warm())


def test_rows_that_are_missing_moved_or_wrong(tmp_path):
    for name in ("absent", "comma", "moved", "twice", "x/same", "y/same"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(encoded(with_cast(scene(), 5000))).save(tmp_path / f"{name}.png")
    (table := tmp_path / "t.csv").write_text(
        "File;Kelvin;Tint\ncomma.png;5,5;0\nD:\\old\\MOVED.png;3,000;0\n"
        "twice.png;3000;0\ntwice.png;4000;0\nsame.png;3000;0"
    )
    absent, comma, moved, *unclear = truewhite.estimate_files(tmp_path, table=table)
    assert (absent.estimate.method, round(moved.estimate.temperature)) == ("auto", 3000)
    assert comma.message.endswith("t.csv: line 2: 5.5 K with a tint of 0 is no light; check that row")
    assert ["cannot tell which row" in result.message for result in unclear] == [True] * 3

    table.write_text("path,temperature,tint\nelsewhere.png,3000,0")
    with pytest.raises(truewhite.TruewhiteError, match="names none of these photos"):
        truewhite.estimate_files(tmp_path, table=table)
