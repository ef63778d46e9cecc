import struct

import imagecodecs
import numpy as np
import pytest
import rawpy
from PIL import Image

import truewhite
from scripts.simulate import BLACK, CAMERA, RGGB, WHITE, digitize, mosaic, on_sensor, save_dng
from tests.helpers import LIGHT, WARM, corrected, decoded, dng, exiftool, needs_exiftool, scene, tags_of
from truewhite.color.temperature import temperature_to_xy
from truewhite.color.xyz import xy_to_xyz
from truewhite.formats.raw import libraw, reading
from truewhite.formats.raw.dng import DngTag
from truewhite.formats.source import open_source

VALUES = mosaic(on_sensor(scene(), LIGHT))
ROWS, COLUMNS = np.arange(96), np.arange(128)


def linear(path, reader=reading):
    with open_source(path) as source:
        sensor = reader.read(source)
    values = sensor.linear(ROWS, COLUMNS)
    sensor.correct_shading(values, ROWS, COLUMNS)
    return values


def opcode_list(*opcodes, optional=()):
    parts = (
        struct.pack(">4I", code, 0x01030000, number in optional, len(body)) + body
        for number, (code, body) in enumerate(opcodes)
    )
    return "undefined", struct.pack(">I", len(opcodes)) + b"".join(parts)


def gain_map(gains, top=0, left=0, pitch=1):
    rows, columns, planes = gains.shape
    area = struct.pack(">8I", top, left, 96, 128, 0, planes, pitch, pitch)
    grid = struct.pack(">2I4dI", rows, columns, 1 / (rows - 1), 1 / (columns - 1), 0, 0, planes)
    return 9, area + grid + gains.astype(">f4").tobytes()


@pytest.mark.parametrize("options", [{}, {"compress": True}, {"bitspersample": 14}, {"byteorder": ">"}])
def test_we_read_what_libraw_reads(tmp_path, options):
    path = save_dng(tmp_path / "a.dng", digitize(np.tile(VALUES, (3, 3))), **options)
    assert linear(path) == pytest.approx(VALUES, abs=1e-4)
    assert linear(path, libraw) == pytest.approx(VALUES, abs=1e-4)


def test_lossless_jpeg_in_two_components_as_adobe_writes_it(tmp_path):
    data = digitize(VALUES)
    tile = imagecodecs.jpeg8_encode(data.reshape(96, 64, 2), lossless=True, predictor=1, bitspersample=16)
    layout = {"shape": data.shape, "dtype": data.dtype, "tile": data.shape, "bitspersample": 16}
    path = save_dng(tmp_path / "a.dng", iter([tile]), compression="jpeg", **layout)
    assert np.array_equal(rawpy.imread(str(path)).raw_image, data)
    assert linear(path) == pytest.approx(VALUES, abs=1e-4)


def test_float_data(tmp_path):
    tags = {DngTag.BLACK: ("H", 0), DngTag.WHITE: ("H", 1)}
    path = save_dng(tmp_path / "a.dng", VALUES.astype(np.float32), tags=tags, compression="zlib", predictor=3)
    assert linear(path) == pytest.approx(VALUES, abs=1e-6)


@pytest.mark.parametrize("down, across, tile", [(2, 2, None), (2, 2, (64, 48)), (1, 2, None), (6, 6, None)])
def test_interleaved_jpeg_xl(tmp_path, down, across, tile):
    data = digitize(VALUES)
    fields = np.block([[data[y::down, x::across] for x in range(across)] for y in range(down)])
    tags = {DngTag.ROW_INTERLEAVE: ("H", down), DngTag.COLUMN_INTERLEAVE: ("H", across)}
    path = save_dng(tmp_path / "a.dng", fields, tags=tags, compression=52546, tile=tile)
    assert linear(path) == pytest.approx(VALUES, abs=1e-4)


@pytest.mark.parametrize(
    "bits, tags",
    [
        (10, {DngTag.WHITE: ("H", 65535)}),  # as Apple's, for a reader that stretches them to 16 bits
        (12, {DngTag.WHITE: ("H", 4095)}),
        (16, {DngTag.WHITE: ("H", 65535)}),
        (
            10,
            {DngTag.WHITE: ("H", 65535), DngTag.LINEARIZATION: ("H", np.linspace(0, 65535, 1024, dtype=int))},
        ),
    ],
)
def test_linear_jpeg_xl_in_tiles(tmp_path, bits, tags):
    data = np.rint(on_sensor(scene(), LIGHT) * (2**bits - 1)).astype(np.uint16)
    options = {"compression": 52546, "tile": (64, 80), "bitspersample": bits}
    options["compressionargs"] = {"usecontainer": True, "effort": 1}
    path = save_dng(tmp_path / "a.dng", data, None, {DngTag.BLACK: ("H", 0), **tags}, **options)
    assert linear(path) == pytest.approx(data / (2**bits - 1), abs=1e-4)


@pytest.mark.parametrize("dtype", [np.float16, np.uint16])
def test_lossy_jpeg_xl(tmp_path, dtype):
    white, colors = 65535 if dtype == np.uint16 else 1, on_sensor(scene(), LIGHT)
    tags = {DngTag.BLACK: ("H", 0), DngTag.WHITE: ("H", white)}
    options = {"compression": 52546, "compressionargs": {"lossless": False, "distance": 0.1, "effort": 3}}
    path = save_dng(tmp_path / "a.dng", (colors * white).astype(dtype), None, tags, **options)
    assert np.abs(linear(path) - colors).mean() < 1e-3


def test_black_levels_by_colour_row_and_column_in_the_active_area(tmp_path):
    pattern, by_row, by_column = np.array([[100, 140], [180, 220]]), ROWS % 5 * 10, COLUMNS % 3 * 20
    black = np.tile(pattern, (48, 64)) + by_row[:, None] + by_column
    data = np.pad(np.rint(black + VALUES * (WHITE - 300)).astype(np.uint16), ((3, 1), (5, 1)))
    tags = {
        DngTag.ACTIVE_AREA: ("I", (3, 5, 99, 133)),
        DngTag.BLACK_SHAPE: ("H", (2, 2)),
        DngTag.BLACK: ("2I", pattern),
        DngTag.BLACK_BY_ROW: ("2i", by_row),
        DngTag.BLACK_BY_COLUMN: ("2i", by_column),
    }
    assert linear(save_dng(tmp_path / "a.dng", data, tags=tags)) == pytest.approx(VALUES, abs=1e-4)


def test_linearization_table_and_polynomial(tmp_path):
    roots = np.rint(np.sqrt(VALUES) * 1023).astype(np.uint16)
    table = {DngTag.LINEARIZATION: ("H", digitize((np.arange(1024) / 1023) ** 2))}
    square = 8, struct.pack(">9I3d", 0, 0, 96, 128, 0, 1, 1, 1, 2, 0, 0, 1)
    polynomial = {DngTag.BLACK: ("H", 0), DngTag.WHITE: ("H", 1023), DngTag.OPCODES_2: opcode_list(square)}
    for tags in (table, polynomial):
        assert linear(save_dng(tmp_path / "a.dng", roots, tags=tags)) == pytest.approx(VALUES, abs=1e-3)


@pytest.mark.parametrize("which", [DngTag.OPCODES_2, DngTag.OPCODES_3])
def test_gain_maps_reach_the_estimate_and_the_picture(tmp_path, which):
    slopes = np.array([1.0, 0.4, 0.1])
    corners = 1 + np.array([[0, 1], [0.5, 1.5]])[..., None] * slopes
    gains = 1 + ((ROWS[:, None] + 0.5) / 96 / 2 + (COLUMNS + 0.5) / 128)[..., None] * slopes
    maps = [gain_map(corners[..., RGGB[y, x], None], y, x, 2) for y in (0, 1) for x in (0, 1)]
    tags = {which: opcode_list(*(maps if which == DngTag.OPCODES_2 else [gain_map(corners)]))}
    path = save_dng(tmp_path / "a.dng", digitize(mosaic(0.2 * LIGHT / gains)), tags=tags)
    assert truewhite.estimate(path, method="grey-world").illuminant == pytest.approx(LIGHT, rel=1e-3)
    assert decoded(truewhite.correct(path, method="grey-world")) == pytest.approx(
        np.full((96, 128, 3), 0.2 * 2**0.7), rel=0.005
    )


def test_radial_vignetting(tmp_path):
    squared = ((ROWS[:, None] - 47.5) ** 2 + (COLUMNS - 63.5) ** 2) / (48**2 + 64**2)
    tags = {DngTag.OPCODES_3: opcode_list((3, struct.pack(">7d", 0.5, 0.3, 0, 0, 0, 0.5, 0.5)))}
    path = save_dng(tmp_path / "a.dng", digitize(VALUES / (1 + 0.5 * squared + 0.3 * squared**2)), tags=tags)
    assert linear(path) == pytest.approx(VALUES, abs=3e-4)


@pytest.mark.parametrize("is_tungsten_first", [True, False])
def test_both_calibrations_with_analog_balance(tmp_path, is_tungsten_first):
    tungsten, balance, body = CAMERA * [[1.2], [1], [0.8]], np.array([1.5, 1, 1.2]), np.diag([1.05, 1, 0.95])
    share = (1 / 4000 - 1 / 6504) / (1 / 2856 - 1 / 6504)
    light = balance * (body @ (share * tungsten + (1 - share) * CAMERA) @ xy_to_xyz(temperature_to_xy(4000)))
    tags = {DngTag.ANALOG_BALANCE: ("2I", balance), DngTag.AS_SHOT_NEUTRAL: ("2I", light)}
    for which, (matrix, code) in enumerate([(tungsten, 17), (CAMERA, 21)][:: 1 if is_tungsten_first else -1]):
        tags[DngTag.COLOR_MATRIX + which], tags[DngTag.ILLUMINANT + which] = ("2i", matrix), ("H", code)
        tags[DngTag.CAMERA_CALIBRATION + which] = ("2i", body)
    found = truewhite.estimate(dng(tmp_path / "a.dng", tags=tags), method="as-shot")
    assert (found.temperature, found.tint) == pytest.approx((4000, 0), abs=1)


@pytest.mark.parametrize(
    "neutral", [(1, 1, 1), (0, 0, 0), (-1, 1, 1), (0.001, 1, 0.6), (1, 0.1, 1), (2, 1, 1.5), (0.5, 1)]
)
def test_nonsense_as_shot_values_are_not_used(tmp_path, neutral):
    found = truewhite.estimate(
        dng(tmp_path / "a.dng", tags={DngTag.AS_SHOT_NEUTRAL: ("2i", neutral)}), method="as-shot"
    )
    assert found.method == "auto"
    assert "as-shot" in found.note


@pytest.mark.parametrize(
    "neutral",
    [(0.081, 1, 0.768), (0.02, 1, 0.8), (0.15, 1, 6), (0.1, 1, 0.2), (7, 1, 0.15), (1.1, 1, 0.03)],
    ids=["water", "deep water", "blue LED", "green LED", "red LED", "sodium"],
)
def test_a_balance_for_a_light_far_from_white_is_believed(tmp_path, neutral):
    path = dng(tmp_path / "a.dng", tags={DngTag.AS_SHOT_NEUTRAL: ("2I", neutral)})
    found = truewhite.estimate(path, method="as-shot")
    assert found.method == "as-shot" and found.illuminant == pytest.approx(neutral, rel=1e-3)
    assert 1000 <= found.temperature <= 100_000 and abs(found.tint) < 600


def test_an_as_shot_value_need_not_have_green_at_one(tmp_path):
    path = dng(tmp_path / "a.dng", tags={DngTag.AS_SHOT_NEUTRAL: ("2I", 2.5 * LIGHT)})
    assert truewhite.estimate(path, method="as-shot").illuminant == pytest.approx(LIGHT, rel=1e-4)


def test_a_diagonal_sensor_goes_to_libraw(tmp_path):
    path = save_dng(
        tmp_path / "a.dng", np.full((120, 120), BLACK + 3000, np.uint16), tags={DngTag.LAYOUT: ("H", 2)}
    )
    result = truewhite.correct(path, grey=(30, 30, 10, 10))
    assert np.ptp(result[len(result) // 2, result.shape[1] // 2]) < 50
    assert result[len(result) // 2, result.shape[1] // 2, 1] > 20000


def test_what_cannot_be_developed_says_why(tmp_path):
    quad = RGGB.repeat(2, axis=0).repeat(2, axis=1)
    with pytest.raises(truewhite.TruewhiteError, match="4 x 4 is not supported"):
        truewhite.estimate(dng(tmp_path / "a.dng", pattern=quad))
    path = dng(tmp_path / "b.dng", compress=True)
    path.write_bytes(path.read_bytes()[:-3000] + bytes(3000))
    with pytest.raises(truewhite.TruewhiteError, match="breaks off"):
        truewhite.estimate(path)


@needs_exiftool
@pytest.mark.parametrize("format_", ["tiff", "jpeg", "png"])
def test_metadata_and_profile_reach_the_developed_file(tmp_path, format_):
    path = dng(tmp_path / "a.dng", tags={274: ("H", 6)})
    kept = {
        "IFD0:Artist": "Zoë",
        "ExifIFD:ISO": 800,
        "GPS:GPSLatitude": 48.5,
        "XMP-dc:Title": "Café",
        "IPTC:City": "Oslo",
    }
    exiftool(
        "-overwrite_original", "-n", *(f"-{k}={v}" for k, v in kept.items()), "-XMP-crs:Exposure2012=2", path
    )
    result = corrected(path, format=format_, space="display-p3", **WARM)
    result = result.rename(result.with_suffix(f".{format_}"))
    tags = tags_of(result)
    assert tags.items() >= kept.items()
    assert (tags["IFD0:Orientation"], tags["ICC_Profile:ProfileDescription"]) == (1, "Display P3")
    assert not [name for name in tags if "crs" in name or "DNG" in name]
    pixels, expected = imagecodecs.imread(result), truewhite.correct(path, space="display-p3", **WARM)
    if format_ == "jpeg":
        assert np.abs(pixels - expected / 257).mean() < 1.5
    else:
        assert np.array_equal(pixels, expected)


def test_a_copy_that_ends_in_zeros_is_refused(tmp_path):
    path = dng(tmp_path / "a.dng")
    path.write_bytes(path.read_bytes()[:-8000] + bytes(8000))
    with pytest.raises(truewhite.TruewhiteError, match="breaks off"):
        truewhite.estimate(path)


def test_xmp_too_long_for_jpeg_does_not_cost_the_exif(tmp_path):
    xmp = (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" dc:source="{"a" * 70000}"/>'
        "</rdf:RDF></x:xmpmeta>"
    )
    (result,) = truewhite.correct(
        dng(tmp_path / "a.dng", tags={700: ("B", xmp.encode())}), tmp_path / "a.jpg"
    )
    assert result.message == "its XMP could not be carried over"
    with Image.open(result.output) as image:
        assert image.getexif()[271] == "Truewhite"


def test_damaged_xmp_is_named(tmp_path):
    (result,) = truewhite.correct(
        dng(tmp_path / "a.dng", tags={700: ("B", b"<x:xmpmeta ")}), tmp_path / "out"
    )
    assert "its XMP is damaged" in result.message


def note_with(tag, order, start, header=b""):
    """A maker note with one text. `start` is the offset that its first byte counts as."""
    text = b"Firmware 1.2.3\0"
    entry = struct.pack(order + "HHHIII", 1, tag, 2, len(text), start + len(header) + 18, 0)
    return header + entry + text


def adobe_data(*blocks):
    return b"Adobe\0" + b"".join(n + struct.pack(">I", len(b)) + b + bytes(len(b) % 2) for n, b in blocks)


def makn(order, offset, note):
    return b"MakN", order + struct.pack(">I", offset) + note


PRIVATE_DATA = {
    "Canon": adobe_data((b"Othr", b"odd"), makn(b"MM", 900, note_with(7, ">", 900))),
    "NIKON": adobe_data(makn(b"MM", 900, b"Nikon\0\2\x10\0\0" + note_with(0xAB, ">", 0, b"MM\0*\0\0\0\x08"))),
    "PENTAX": note_with(0x229, "<", 0, b"PENTAX \0II"),
    "SAMSUNG": note_with(0x229, "<", 0, b"SAMSUNG\0II"),
    "RICOH": note_with(0x229, "<", 0, b"RICOH\0II"),
}


@needs_exiftool
@pytest.mark.parametrize("format_", ["tiff", "jpeg", "png"])
@pytest.mark.parametrize("make", PRIVATE_DATA)
def test_a_maker_note_in_private_data_reaches_the_developed_file(tmp_path, make, format_):
    path = dng(tmp_path / "a.dng", tags={271: ("s", make), 50740: ("B", PRIVATE_DATA[make])})
    (result,) = truewhite.correct(path, tmp_path / "out", format=format_, **WARM)
    for file in (path, result.output):
        assert "Firmware 1.2.3" in tags_of(file, "-MakerNotes:all").values()
    assert result.message is None


def test_private_data_that_cannot_be_moved_is_kept_in_tiff_and_else_named(tmp_path):
    private = adobe_data((b"CRW ", b"an old camera's settings"))
    path = dng(tmp_path / "a.dng", tags={50740: ("B", private)})
    (tiff,), (jpeg,) = (truewhite.correct(path, tmp_path / name, **WARM) for name in ("a.tif", "a.jpg"))
    assert private in tiff.output.read_bytes()
    assert "private data" in jpeg.message


@needs_exiftool
def test_a_dngs_own_tags_for_the_camera_become_exif(tmp_path):
    path = dng(tmp_path / "a.dng", tags={50735: ("s", "0123A"), 50736: ("2I", (24, 70, 4, 4))})
    tags = tags_of(truewhite.correct(path, tmp_path / "out", **WARM)[0].output)
    assert (tags["ExifIFD:SerialNumber"], tags["ExifIFD:LensInfo"]) == ("0123A", "24 70 4 4")
