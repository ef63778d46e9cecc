"""JPEG data that breaks off, in JPEG files and inside TIFF and DNG; and whole data that only looks odd."""

import io

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

import truewhite
from scripts.simulate import RGGB, save_dng
from truewhite.formats import jpeg
from truewhite.formats.segments import START_OF_SCAN, jpeg_segments
from truewhite.formats.source import open_source

END = b"\xff\xd9"
GRAIN = np.random.default_rng(0).integers(60, 180, (203, 317, 3), np.uint8)
FLAT_BOTTOM = np.concatenate([GRAIN[:32], np.full((600, 317, 3), 128, np.uint8)])
ARITHMETIC = (  # eight orange pixels square, from cjpeg -arithmetic
    "ffd8ffe000104a46494600010100000100010000ffdb00430001010101010101010101010101010101010101010101010101"
    "010101010101010101010101010101010101010101010101010101010101010101010101010101ffc9001108000800080301"
    "2200021100031100ffcc000a0010100501101105ffda000c03010002110311003f00d293c96a2d9e3d70ffd9"
)
CODINGS = [
    {},
    {"optimize": True, "subsampling": 0},
    {"progressive": True},
    {"restart_marker_blocks": 3},
    {"restart_marker_rows": 1, "progressive": True, "subsampling": 1},
]


def coded(pixels, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=80, **options)
    return file.getvalue()


def read(tmp_path, data):
    (path := tmp_path / "a.jpg").write_bytes(data)
    with open_source(path) as source:
        return jpeg.read(source).pixels


@pytest.mark.parametrize("options", CODINGS, ids=str)
@pytest.mark.parametrize("is_zero_filled", [False, True])
def test_a_jpeg_that_breaks_off_is_refused(tmp_path, options, is_zero_filled):
    data = coded(GRAIN, **options)
    for cut in np.linspace(1000, len(data) - 300, 40, dtype=int):
        with pytest.raises(truewhite.TruewhiteError, match=r"breaks off|truncated|do not decode"):
            read(tmp_path, data[:cut] + bytes(is_zero_filled * (len(data) - cut)) + END)


def test_a_progressive_jpeg_that_lacks_scans_is_refused(tmp_path):
    data = coded(GRAIN, progressive=True)
    for scan in [s for s in jpeg_segments(data) if s.marker == START_OF_SCAN][1:]:
        with pytest.raises(truewhite.TruewhiteError, match="breaks off"):
            read(tmp_path, data[: scan.start] + END)


@pytest.mark.parametrize("options", [{}, {"restart_marker_blocks": 3}], ids=str)
def test_a_lost_sector_is_noticed(tmp_path, options):
    data = coded(GRAIN, **options)
    with pytest.raises(truewhite.TruewhiteError, match="breaks off"):
        read(tmp_path, data[:4096] + bytes(4096) + data[8192:])


@pytest.mark.parametrize("options", CODINGS, ids=str)
@pytest.mark.parametrize("pixels", [GRAIN, FLAT_BOTTOM, GRAIN[:1, :1], GRAIN[:17, :33]], ids=len)
def test_a_whole_jpeg_is_read_as_pillow_reads_it(tmp_path, options, pixels):
    data = coded(pixels, **options)
    extras = [b"", b"\xff" * 9, b"stray", *([bytes(900), b"stray" * 99] if pixels is not FLAT_BOTTOM else [])]
    for extra in extras:
        assert np.array_equal(read(tmp_path, data[:-2] + extra + END), Image.open(io.BytesIO(data)))


def test_an_arithmetic_jpeg_is_read(tmp_path):
    data = bytes.fromhex(ARITHMETIC)
    assert np.array_equal(read(tmp_path, data), Image.open(io.BytesIO(data)))


def test_old_style_jpeg_in_a_tiff(tmp_path):
    def estimate(strip):
        path, shape = tmp_path / "a.tif", FLAT_BOTTOM.shape
        tifffile.imwrite(
            path, iter([strip]), shape=shape, dtype="u1", compression="jpeg", rowsperstrip=shape[0]
        )
        with tifffile.TiffFile(path, mode="r+b") as file:
            file.pages[0].tags["Compression"].overwrite(6)
        return truewhite.estimate(path, method="grey-world")

    data = coded(FLAT_BOTTOM)
    assert estimate(data).illuminant == pytest.approx((1, 1, 1), abs=0.02)
    with pytest.raises(truewhite.TruewhiteError, match="breaks off"):
        estimate(data[: len(data) // 3] + END)


def container(tmp_path, kind, pixels, spoil=lambda tile: tile):
    """Two tiles, of which the second is spoiled."""
    if kind == "lossless.dng":
        halves = np.split(pixels[..., 0].astype(np.uint16) * 64, 2, axis=1)
        tiles = [imagecodecs.jpeg8_encode(half.copy(), lossless=True, bitspersample=14) for half in halves]
    else:
        tiles = [coded(half.copy(), subsampling=0, optimize=True) for half in np.split(pixels, 2, axis=1)]
    tiles = iter([bytes(tiles[0]), spoil(bytes(tiles[1]))])
    path, options = tmp_path / kind, {"tile": (len(pixels), pixels.shape[1] // 2), "compression": "jpeg"}
    if kind == "lossless.dng":
        return save_dng(
            path, tiles, RGGB, None, shape=pixels.shape[:2], dtype="u2", bitspersample=16, **options
        )
    tifffile.imwrite(path, tiles, shape=pixels.shape, dtype="u1", subsampling=(1, 1), **options)
    return path


@pytest.mark.parametrize("kind", ["a.tif", "lossless.dng"])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda tile: tile[: len(tile) // 2] + END,
        lambda tile: tile[: len(tile) // 2],
        lambda tile: tile[: len(tile) // 2].ljust(len(tile), b"\0"),
        lambda tile: tile[: len(tile) // 2].ljust(len(tile), b"\0") + END,
        lambda tile: (tile[: len(tile) // 2] + END).ljust(len(tile), b"\0"),
    ],
)
def test_a_tile_that_breaks_off_is_refused(tmp_path, kind, spoil):
    with pytest.raises(truewhite.TruewhiteError, match="breaks off"):
        truewhite.estimate(container(tmp_path, kind, GRAIN[:128, :256], spoil), method="grey-world")


@pytest.mark.parametrize("kind", ["a.tif", "lossless.dng"])
@pytest.mark.parametrize("pixels", [GRAIN[:128, :256], FLAT_BOTTOM[:624, :256]], ids=len)
def test_whole_tiles_are_read(tmp_path, kind, pixels):
    expected = truewhite.correct(container(tmp_path, kind, pixels), method="grey-world")
    for pad in (lambda tile: tile + bytes(500), lambda tile: tile[:-2] + b"stray" + END):
        path = container(tmp_path, kind, pixels, pad)
        assert np.array_equal(truewhite.correct(path, method="grey-world"), expected)
