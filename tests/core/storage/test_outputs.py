"""What an output may replace, and how it reaches the disk."""

import os
import stat
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import truewhite
from tests.helpers import exiftool, files_in, needs_exiftool, run, warm
from truewhite.storage.atomic import atomic_write, rewrite
from truewhite.storage.outputs import open_output, write_output
from truewhite.storage.record import read_record

FORMATS = ["jpg", "png", "tif"]
PICTURE_COMMANDS = {
    "lab": "lab a.jpg -o {}.tif",
    "relight": "spectrum relight a.jpg --to A -o {}.jpg",
    "recover": "spectrum recover a.jpg -o {}.tif",
    "plot": "spectrum plot a.jpg --point 5,5 -o {}.png",
    "explain": "estimate a.jpg --method shufflenet --explain {}.png",
    "heat map": "compare a.jpg a.jpg --heat-map {}.png",
    "correct": "correct a.jpg -o {}.jpg",
}


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def copy_of(suffix):
    Image.fromarray(warm()).save(f"a.{suffix}")
    return truewhite.correct(f"a.{suffix}", "out")[0].output


def add_a_title(path):
    exiftool("-overwrite_original", "-XMP:Title=Mine", path)


def change_one_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def save_again(path):
    with Image.open(path) as image:
        pixels = np.array(image)
    Image.fromarray(pixels[::-1]).save(path)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    "edit", [pytest.param(add_a_title, marks=needs_exiftool), change_one_byte, save_again]
)
def test_an_edited_copy_is_never_replaced(suffix, edit):
    copy = copy_of(suffix)
    assert truewhite.correct(f"a.{suffix}", "out", overwrite=True)[0].status == "corrected"
    edit(copy)
    edited = copy.read_bytes()
    (result,) = truewhite.correct(f"a.{suffix}", "out", overwrite=True)
    assert result.status == "failed" and "edited" in result.message
    assert copy.read_bytes() == edited and files_in(copy.parent) == [copy.name]


@pytest.mark.parametrize("command", PICTURE_COMMANDS.values(), ids=PICTURE_COMMANDS)
def test_a_command_replaces_its_own_picture_and_no_other(command):
    Image.fromarray(warm()).save("a.jpg")
    own, theirs = (command.format(name).split() for name in ("own", "elsewhere/scan"))
    assert [run(*own, *more).returncode for more in ([], ["--overwrite"])] == [0, 0]

    scan = Path(theirs[-1])
    scan.parent.mkdir()
    Image.fromarray(warm(seed=1)).save(scan)
    original = scan.read_bytes()
    result = run(*theirs, "--overwrite")
    assert result.returncode != 0 and "never replaced" in result.stderr
    assert scan.read_bytes() == original


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("phone.jpg", b"\0\0\0\x18ftypheic"),
        ("saved.png", b"RIFF\x10\0\0\0WEBP"),
        ("cut.jpg", b"\xff\xd8\xff"),
        ("sky.hdr", b"#?RADIANCE\n"),
        ("measured.hdr", b"ENVI\ndescription = {From the instrument}\n"),
    ],
)
def test_a_picture_that_we_cannot_read_is_kept_too(name, start):
    Path(name).write_bytes(start)
    with pytest.raises(truewhite.TruewhiteError, match="never replaced"):
        write_output(Path(name), b"ours", overwrite=True)
    assert Path(name).read_bytes() == start


def test_our_own_envi_cube_is_replaced():
    Image.fromarray(warm()).save("a.jpg")
    assert [run("spectrum", "recover", "a.jpg", "-o", "a.hdr", "--overwrite").returncode for _ in "12"] == [
        0,
        0,
    ]


def test_an_edit_made_while_we_write_is_kept():
    copy = copy_of("png")
    with pytest.raises(truewhite.TruewhiteError, match="edited"), open_output(copy, overwrite=True) as out:
        out.write(b"ours")
        change_one_byte(copy)
    assert read_record(copy.read_bytes())


def test_a_sealed_png_is_valid():
    Image.open(copy_of("png")).verify()  # checks each chunk's CRC


def test_the_new_content_is_on_the_disk_before_it_takes_the_old_ones_name(tmp_path, monkeypatch):
    sidecar, synced = tmp_path / "a.xmp", []
    sidecar.write_bytes(b"old")

    def fsync(descriptor):
        status = os.fstat(descriptor)
        synced.append(("folder" if stat.S_ISDIR(status.st_mode) else status.st_size, sidecar.read_bytes()))

    monkeypatch.setattr(os, "fsync", fsync)
    rewrite(sidecar, b"newer")
    with atomic_write(sidecar, overwrite=True) as file:
        file.write(b"newest")
    assert synced == [(5, b"old"), ("folder", b"newer"), (6, b"newer"), ("folder", b"newest")]


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="Python sets extended attributes only on Linux")
def test_a_rewritten_file_keeps_its_attributes_and_owner(tmp_path):
    sidecar = tmp_path / "a.xmp"
    sidecar.write_bytes(b"old")
    sidecar.chmod(0o640)
    os.utime(sidecar, (0, 0))
    try:
        os.setxattr(sidecar, "user.xdg.tags", b"keeper")
    except OSError:
        pytest.skip("this disk has no extended attributes")
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(sidecar, *owner)
    rewrite(sidecar, b"new")
    status = sidecar.stat()
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (*owner, 0o640)
    assert os.getxattr(sidecar, "user.xdg.tags") == b"keeper"
    assert status.st_mtime > 0  # editors notice a sidecar by its time
