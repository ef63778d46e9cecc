import os
import shutil

import numpy as np
import pytest
from PIL import Image

import truewhite
from tests.helpers import dng, files_in, warm
from truewhite.formats.segments import APP15, Segment
from truewhite.storage.atomic import atomic_write
from truewhite.storage.record import Record, read_record


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def make(tmp_path):
    def make(*names):
        for seed, name in enumerate(names):
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            dng(path) if name.lower().endswith(".dng") else Image.fromarray(warm(seed=seed)).save(path)

    return make


def statuses(*arguments, **options):
    return [result.status for result in truewhite.correct(*arguments, **options)]


def test_names_and_what_is_passed_over(tmp_path, make):
    make("in/x/a.DNG", "in/Ünï 写真/b c.JPEG", "in/p.dng", "in/p.tif", "in/p.jpg", "in/q.dng", "in/Q.TIF")
    make("in/._a.jpg", "in/.hidden/a.jpg", "in/@eaDir/a.jpg")
    for name in ("a.DNG.xmp", "notes.txt", "layers.PSD"):
        (tmp_path / "in/x" / name).write_text("text")
    (tmp_path / "in/x/loop").symlink_to(tmp_path / "in")
    (tmp_path / "in/alias").symlink_to(tmp_path / "in/x")
    assert sorted(statuses(["in", "in/p.jpg", "in/x/a.DNG.xmp"], "out")) == ["corrected"] * 7 + ["skipped"]
    expected = ["Q.TIF.TIF", "p.dng.tif", "p.jpg", "p.tif.tif", "q.dng.tif", "x/a.tif", "Ünï 写真/b c.JPEG"]
    assert files_in(tmp_path / "out") == expected


def test_two_cards_with_the_same_names(tmp_path, make):
    make("one/DCIM/a.jpg", "one/DCIM/b.jpg", "two/DCIM/a.jpg")
    assert statuses(["one/DCIM", "two/DCIM"], "out") == ["corrected"] * 3
    assert files_in(tmp_path / "out") == ["one/DCIM/a.jpg", "one/DCIM/b.jpg", "two/DCIM/a.jpg"]


def test_content_decides_the_format(tmp_path, make):
    make("a.jpg", "in/b.dng")
    (tmp_path / "a.jpg").rename("in/a.nef")
    (tmp_path / "in/b.dng").rename("in/b.tif")
    assert statuses("in", "out", format="png") == ["corrected"] * 2
    assert files_in(tmp_path / "out") == ["a.jpg", "b.png"]


def test_one_file_may_get_a_file_name(tmp_path, make):
    make("a.dng", "b.png")
    assert statuses("a.dng", "result.jpg") == ["corrected"]
    assert (tmp_path / "result.jpg").read_bytes().startswith(b"\xff\xd8")
    with pytest.raises(truewhite.UsageError, match="keeps its format"):
        truewhite.correct("b.png", "other.jpg")


def test_a_rerun_skips_and_says_what_differs(tmp_path, make):
    make("in/a.dng", "in/b.jpg", "in/c.png", "in/d.tif")
    assert statuses("in", "out") == ["corrected"] * 4
    written = {path: path.stat().st_mtime_ns for path in (tmp_path / "out").iterdir()}
    assert statuses("in", "out") == ["finished"] * 4
    assert statuses("in", "out", exposure=1) == ["skipped"] + ["finished"] * 3
    assert all("different settings" in r.message for r in truewhite.correct("in", "out", grey=(0, 0, 9, 9)))
    os.utime("in/b.jpg", (0, 0))
    assert "modified" in truewhite.correct("in", "out")[1].message
    assert written == {path: path.stat().st_mtime_ns for path in written}
    assert statuses("in", "out", grey=(0, 0, 9, 9), overwrite=True) == ["corrected"] * 4
    assert statuses("in", "out", grey=(0, 0, 9, 9)) == ["finished"] * 4


def test_an_output_can_be_corrected_again_and_that_is_recorded(make):
    make("in/a.jpg", "in/b.png", "in/c.tif")
    statuses("in", "out")
    assert statuses("out", "again") == ["corrected"] * 3
    assert statuses("out", "again") == ["finished"] * 3


def test_a_file_that_is_no_picture_needs_overwrite(tmp_path, make):
    make("in/a.jpg", "out/a.jpg")
    (tmp_path / "out/a.jpg").write_text("theirs")
    assert statuses("in", "out") == ["failed"]
    assert (tmp_path / "out/a.jpg").read_text() == "theirs"
    assert statuses("in", "out", overwrite=True) == ["corrected"]


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("in/a.jpg", "in"),
        ("in/a.jpg", "in/a.jpg"),
        ("in/a.jpg", "link"),
        ("in/a.jpg", "hard"),
        ("in/b.dng", "in"),
        ("in", "in/sub"),
    ],
)
def test_an_original_is_never_replaced(tmp_path, make, source, output):
    make("in/a.jpg", "in/b.dng", "in/b.tif", "in/sub/a.jpg")
    (tmp_path / "link").symlink_to("in")
    (tmp_path / "hard").mkdir()
    os.link("in/a.jpg", "hard/a.jpg")
    originals = {name: (tmp_path / name).read_bytes() for name in files_in(tmp_path)}
    assert "original" in truewhite.correct(source, output, overwrite=True)[0].message
    assert originals == {name: (tmp_path / name).read_bytes() for name in originals}


def test_outputs_are_never_inputs(tmp_path, make):
    make("in/a.dng")
    for output in ("in/out", "in/out", "in/other", "in", "in"):
        assert len(statuses("in", output, overwrite=True)) == 1
    assert files_in(tmp_path / "in") == ["a.dng", "a.tif", "other/a.tif", "out/a.tif"]


def test_bad_files_do_not_stop_the_rest(tmp_path, make):
    make("in/b.jpg")
    os.mkfifo("in/a.jpg")
    (tmp_path / "in/c.jpg").symlink_to("nowhere")
    shutil.copy("in/b.jpg", os.fsdecode(b"in/\xff.jpg"))
    assert statuses(["in", "missing.jpg"], "out") == ["failed", "corrected", "failed", "corrected", "failed"]


def test_a_file_that_appears_while_we_write_is_kept(tmp_path):
    with (
        pytest.raises(truewhite.TruewhiteError, match="cannot write"),
        atomic_write(tmp_path / "a", overwrite=False) as out,
    ):
        out.write(b"ours")
        (tmp_path / "a").write_bytes(b"theirs")
    assert files_in(tmp_path) == ["a"]
    assert (tmp_path / "a").read_bytes() == b"theirs"


def test_version_1_of_the_record_reads():
    record = b'Truewhite\0{"version": 1, "source": "ab12", "modified": 5, "settings": {"exposure": 1.0}}'
    assert read_record(b"II*\0" + record) == Record("ab12", 5, {"exposure": 1.0}, version=1)


@pytest.mark.parametrize(("output", "make_tag"), [("shoot", {}), ("shoot/jpeg", {271: "Camera"})])
def test_the_cameras_jpeg_of_a_raw_file_is_never_replaced(tmp_path, make, output, make_tag):
    make("shoot/raw/a.dng", f"{output}/a.jpg")
    exif = Image.Exif()
    exif.update(make_tag)
    Image.fromarray(warm()).save(f"{output}/a.jpg", exif=exif)
    (result,) = truewhite.correct("shoot/raw", output, format="jpeg", overwrite=True)
    assert "looks like an original" in result.message


def test_another_scan_with_the_same_name_size_and_time_is_not_done_yet(make):
    make("one/scan.tif", "two/scan.tif")
    for name in ("one/scan.tif", "two/scan.tif"):
        os.utime(name, (0, 0))
    assert statuses("one", "out") + statuses("two", "out") == ["corrected", "failed"]


def test_an_edited_jpeg_that_kept_our_record_is_no_longer_ours(tmp_path, make):
    make("a.jpg")
    statuses("a.jpg", "out")
    assert statuses(["a.jpg", "out/a.jpg"], "other") == ["skipped", "corrected"]
    with Image.open("out/a.jpg") as image:
        record = dict(image.applist)["APP15"]
        image.crop((0, 0, 50, 50)).save("out/a.jpg", extra=bytes(Segment(APP15, 0, record)))
    assert statuses("a.jpg", "out") == ["failed"]


def test_numpys_numbers_serve_as_options(make):
    make("a.dng")
    options = {"temperature": np.float32(4000), "tint": np.int64(3), "exposure": np.float32(0.5)}
    assert statuses("a.dng", "out", **options) + statuses("a.dng", "out", **options) == [
        "corrected",
        "finished",
    ]
