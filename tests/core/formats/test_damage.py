import struct

import numpy as np
import pytest
import tifffile
from PIL import Image

import truewhite
from tests.helpers import dng, warm
from truewhite.formats.raw.containers import declared_size
from truewhite.formats.segments import png_chunk

NAMES = ["a.dng", "b.dng", "a.tif", "b.tif", "a.jpg", "a.png"]


@pytest.fixture
def whole(tmp_path):
    dng(tmp_path / "a.dng")
    dng(tmp_path / "b.dng", compress=True)
    tifffile.imwrite(tmp_path / "a.tif", warm(np.uint16), tile=(32, 32), compression="zlib")
    for name in ("b.tif", "a.jpg", "a.png"):
        Image.fromarray(warm()).save(tmp_path / name)
    return {name: (tmp_path / name).read_bytes() for name in NAMES}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("share", [0.02, 0.5, 0.99])
def test_truncation_is_named(tmp_path, whole, name, share):
    (tmp_path / name).write_bytes(whole[name][: int(share * len(whole[name]))])
    with pytest.raises(truewhite.TruewhiteError, match=f"{name}: truncated"):
        truewhite.estimate(tmp_path / name)


def test_flipped_bytes_give_a_copy_or_one_line(tmp_path, whole):
    rng = np.random.default_rng(0)
    (folder := tmp_path / "in").mkdir()
    for number in range(360):
        name = NAMES[number % len(NAMES)]
        data = bytearray(whole[name])
        for at in rng.integers(0, 500, 2):
            data[at] = rng.integers(256)
        (folder / f"{number}{name}").write_bytes(data)
    results = truewhite.correct(folder, tmp_path / "out")
    failures = [result.message for result in results if result.status == "failed"]
    assert 50 < len(failures) < 330
    assert not [message for message in failures if "\n" in message or "crashed" in message]
    assert len(list((tmp_path / "out").iterdir())) == sum(result.status == "corrected" for result in results)


@pytest.mark.parametrize("name", ["a.dng", "a.tif", "a.jpg", "a.png"])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, whole, name):
    path, data = tmp_path / name, whole[name]
    if name == "a.jpg":
        path.write_bytes(data.replace(struct.pack(">BHH", 8, 96, 128), struct.pack(">BHH", 8, 30000, 30000)))
    elif name == "a.png":
        path.write_bytes(
            data[:8] + png_chunk(b"IHDR", struct.pack(">II", 30000, 30000) + data[24:29]) + data[33:]
        )
    else:
        with tifffile.TiffFile(path, mode="r+b") as file:
            for tag in ("ImageWidth", "ImageLength"):
                file.pages[0].tags[tag].overwrite(30000)
    with pytest.raises(truewhite.TruewhiteError, match="30000 x 30000 pixels is over the limit of 500 MP"):
        truewhite.estimate(path)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.nef", b"", "empty"),
        ("a.jpg", b"plain text", "not a photo that Truewhite can read"),
        ("a.cr2", b"text" * 999, "not a RAW file"),
    ],
)
def test_other_content_is_named(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(truewhite.TruewhiteError, match=cause):
        truewhite.estimate(tmp_path / name)


def test_cr3_and_raf_headers_tell_their_size():
    cr3 = struct.pack(">I8s", 12, b"ftypcrx ") + struct.pack(">I4sQ", 1, b"mdat", 5000)
    raf = b"FUJIFILMCCD-RAW ".ljust(100, b"\0") + struct.pack(">II", 2048, 9000)
    assert declared_size(cr3) == declared_size(cr3.ljust(5020, b"\0")) == 5012
    assert declared_size(raf) == 11048


def test_a_tiff_whose_pages_form_a_loop_ends(tmp_path, whole):
    data = bytearray(whole["b.tif"])
    (first,) = struct.unpack_from("<I", data, 4)
    struct.pack_into("<I", data, first + 2 + 12 * data[first], first)
    (tmp_path / "b.tif").write_bytes(data)
    (result,) = truewhite.correct(tmp_path / "b.tif", tmp_path / "out")
    with tifffile.TiffFile(result.output) as file:
        assert len(file.pages) == 1
