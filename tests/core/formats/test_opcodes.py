"""Each file is spoilt in the way that its opcodes undo. The formulas here are the specification's own."""

import struct

import numpy as np
import pytest
import tifffile

import truewhite
from scripts.simulate import BLACK, RGGB, WHITE, X_TRANS, digitize, mosaic, on_sensor, save_dng
from tests.core.formats.test_dng import COLUMNS, ROWS, VALUES, gain_map, linear, opcode_list
from tests.helpers import LIGHT, SHARED, WARM, decoded, difference, dng, needs_shared, scene
from truewhite.correction.preview import render_preview
from truewhite.correction.shrinking import as_photo, shrink
from truewhite.estimation.sampling import overview
from truewhite.formats.raw import reading
from truewhite.formats.raw.dng import DngTag
from truewhite.formats.raw.opcode_lists import Code
from truewhite.formats.source import open_source

LISTS = FIRST, SECOND, THIRD = DngTag.OPCODES_1, DngTag.OPCODES_2, DngTag.OPCODES_3
BRIGHTER = 2**0.7
CENTRE = 0.45, 0.56


def read(path):
    with open_source(path) as source:
        return reading.read(source)


def developed(path):
    """In linear sRGB. A stop less keeps it under the tone curve's shoulder."""
    return decoded(truewhite.correct(path, exposure=-1, **WARM)) * 2 / BRIGHTER


def assert_near(first, second, most):
    assert first.shape == second.shape
    assert np.abs(first - second).max() < most


def area(top=0, left=0, pitch=1, plane=0, planes=1):
    return struct.pack(">8I", top, left, 96, 128, plane, planes, pitch, pitch)


def numbered(code, numbers, dtype=">f4", **where):
    count = len(numbers) - (code == Code.MapPolynomial)
    return code, area(**where) + struct.pack(">I", count) + np.array(numbers, dtype).tobytes()


def warp(code, *planes, tail=b""):
    return code, struct.pack(">I", len(planes)) + np.array(
        [*np.ravel(planes), *CENTRE], ">f8"
    ).tobytes() + tail


@pytest.mark.parametrize("pattern", [RGGB, X_TRANS])
@pytest.mark.parametrize("which", [FIRST, SECOND])
@pytest.mark.parametrize("is_listed", [True, False])
def test_bad_pixels(tmp_path, pattern, which, is_listed):
    good = digitize(mosaic(np.broadcast_to(0.2 * LIGHT, (96, 128, 3)), pattern))
    data, points = good.copy(), np.array([[0, 0], [10, 11], [10, 13], [95, 127]])
    data[*points.T] = data[:, 40] = 0
    opcode = Code.FixBadPixelsConstant, struct.pack(">2I", 0, 0)
    if is_listed:
        data[50:70, 60:80] = WHITE
        margin = 2 * (which == FIRST)  # only list 1 counts the masked border
        places = np.r_[points.ravel(), -9, 500, 0, 40, 96, 41, 50, 60, 70, 80] + margin
        opcode = Code.FixBadPixelsList, struct.pack(">3I", 0, 5, 2) + places.astype(">i4").tobytes()
    tags = {which: opcode_list(opcode), DngTag.ACTIVE_AREA: ("I", (2, 2, 98, 130))}
    path = save_dng(tmp_path / "a.dng", np.pad(data, (2, 0)), pattern, tags)
    inner = np.s_[6:, 6:] if which == FIRST else np.s_[:]  # in list 1, the border counts as neighbours
    assert np.array_equal(read(path).data[inner], good[inner])


@pytest.mark.parametrize("which", LISTS)
def test_trimming_moves_the_corner_for_what_follows(tmp_path, which):
    gains = 1 + ROWS / 96
    colors = on_sensor(scene(), LIGHT) / gains[:, None, None]
    data = np.pad(np.rint(colors * WHITE).astype(np.uint16), ((4, 3), (6, 2), (0, 0)))
    trim = Code.TrimBounds, struct.pack(">4I", 4, 6, 100, 134)
    tags = {DngTag.BLACK: ("H", 0), which: opcode_list(trim, numbered(Code.ScalePerRow, gains, planes=3))}
    assert_near(developed(save_dng(tmp_path / "a.dng", data, None, tags)), scene(), 1e-3)
    tags |= {DngTag.CROP_ORIGIN: ("I", (8, 2)), DngTag.CROP_SIZE: ("I", (100, 90))}
    cropped = developed(save_dng(tmp_path / "b.dng", data, None, tags))
    assert_near(cropped, scene()[2:92, 8:108], 1e-3)


@pytest.mark.parametrize("which, unit", [(FIRST, 1), (SECOND, 1 / WHITE), (SECOND, 65535 / WHITE)])
def test_rows_and_columns_in_their_order(tmp_path, which, unit):
    rng = np.random.default_rng(0)
    (down, across), (higher, wider) = (
        [rng.uniform(*limits, size) for size in (47, 62)] for limits in ((-50, 50), (1, 1.3))
    )
    data = VALUES * WHITE
    data[3::2, 4::2] = ((data[3::2, 4::2] / wider - across) / higher[:, None]) - down[:, None]
    where = {"top": 3, "left": 4, "pitch": 2}
    opcodes = opcode_list(
        numbered(Code.DeltaPerRow, down * unit, **where),
        numbered(Code.ScalePerRow, higher, **where),
        numbered(Code.DeltaPerColumn, across * unit, **where),
        numbered(Code.ScalePerColumn, wider, **where),
    )
    path = save_dng(
        tmp_path / "a.dng", np.rint(data).astype("u2"), tags={DngTag.BLACK: ("H", 0), which: opcodes}
    )
    assert_near(linear(path), VALUES, 2e-4)


def test_list_1_comes_before_the_linearization_and_the_black_level(tmp_path):
    roots = np.rint(np.sqrt(VALUES) * 1000).astype(np.uint16)
    table = numbered(Code.MapTable, np.arange(1000, -1, -1), ">u2")
    tags = {
        FIRST: opcode_list(numbered(Code.MapPolynomial, [-7, 0.5], ">f8"), table),
        DngTag.LINEARIZATION: ("H", digitize((np.arange(1001) / 1000) ** 2)),
    }
    assert_near(linear(save_dng(tmp_path / "a.dng", 2014 - 2 * roots, tags=tags)), VALUES, 1e-3)


def test_a_curve_after_a_gain_map_and_for_one_colour(tmp_path):
    is_blue = mosaic(np.broadcast_to([False, False, True], (96, 128, 3)))
    tags = {
        SECOND: opcode_list(gain_map(np.full((2, 2, 1), 2))),
        THIRD: opcode_list(numbered(Code.MapPolynomial, [0, 0, 1], ">f8", plane=2)),
    }
    data = digitize(np.where(is_blue, np.sqrt(VALUES), VALUES) / 2)
    assert_near(linear(save_dng(tmp_path / "a.dng", data, tags=tags)), VALUES, 2e-4)


def waves(x, y):
    """A smooth scene in the sensor's colours, which can be looked up anywhere."""
    return np.multiply.outer(0.2 + 0.05 * np.sin(x / 5) + 0.05 * np.sin(y / 4), LIGHT)


def on_the_sensor(ratio, tangential=(0, 0), size=(96, 128), aspect=1):
    """For each pixel of the picture, the sensor's x and y."""
    y, x = np.mgrid[: size[0], : size[1]].astype(float)
    right, bottom = size[1] - 1, size[0] - 1
    cx, cy = CENTRE[0] * right, CENTRE[1] * bottom
    farthest = np.hypot(max(cx, right - cx), max(cy, bottom - cy) / aspect)
    dx, dy = (x - cx) / farthest, (y - cy) / farthest / aspect
    r = np.hypot(dx, dy)
    tx = tangential[0] * 2 * dx * dy + tangential[1] * (r**2 + 2 * dx**2)
    ty = tangential[1] * 2 * dx * dy + tangential[0] * (r**2 + 2 * dy**2)
    return cx + farthest * (ratio(r) * dx + tx), cy + farthest * aspect * (ratio(r) * dy + ty)


def warped(path, *opcodes, pattern=RGGB, size=(96, 128), tags=None, optional=()):
    colors = waves(*np.mgrid[: size[0], : size[1]][::-1])
    data = digitize(colors if pattern is None else mosaic(colors, pattern))
    return save_dng(path, data, pattern, {THIRD: opcode_list(*opcodes, optional=optional), **(tags or {})})


def barrel(r):
    return 0.98 - 0.12 * r**2 + 0.02 * r**4 + 0.01 * r**6


BARREL = warp(Code.WarpRectilinear, [0.98, -0.12, 0.02, 0.01, 0, 0])
TERMS = [1.02, 0.05, 0, 0.1, *[0] * 10, 0.3]
WARPS = {
    "barrel": (BARREL, barrel),
    "tilted": (warp(Code.WarpRectilinear, [0.9, 0, 0, 0, 0.02, -0.01]), lambda r: 0.9, (0.02, -0.01)),
    "fisheye": (
        warp(Code.WarpFisheye, [0.95, 0.1, -0.05, 0.02]),
        lambda r: sum(k * np.arctan(r) ** (2 * n + 1) for n, k in enumerate([0.95, 0.1, -0.05, 0.02])) / r,
    ),
    "second": (
        warp(Code.WarpRectilinear2, [*TERMS, 0.01, 0, 0.2, 0.9], tail=struct.pack(">I", 1)),
        lambda r: 1 / sum(k * r.clip(0.2, 0.9) ** n for n, k in enumerate(TERMS)),
        (0.01, 0),
    ),
}


def assert_shows(picture, x, y):
    assert_near(picture, waves(x, y) / LIGHT, 0.004)


@pytest.mark.parametrize("name", WARPS)
def test_warps(tmp_path, name):
    opcode, *formula = WARPS[name]
    x, y = on_the_sensor(*formula)
    assert_shows(developed(warped(tmp_path / "a.dng", opcode))[4:-4, 4:-4], x[4:-4, 4:-4], y[4:-4, 4:-4])


@pytest.mark.parametrize("pattern, size", [(RGGB, (320, 800)), (X_TRANS, (96, 132)), (None, (96, 128))])
def test_a_warp_draws_on_what_is_cropped_away_and_leaves_no_seams(tmp_path, pattern, size):
    tags = {DngTag.CROP_ORIGIN: ("I", (15, 13)), DngTag.CROP_SIZE: ("I", (size[1] - 30, size[0] - 26))}
    pincushion = warp(Code.WarpRectilinear, [1, 0.02, 0, 0, 0, 0])
    path = warped(tmp_path / "a.dng", pincushion, pattern=pattern, size=size, tags=tags | {274: ("H", 6)})
    x, y = (each[13:-13, 15:-15] for each in on_the_sensor(lambda r: 1 + 0.02 * r**2, size=size))
    assert_shows(np.rot90(developed(path)), x, y)


def test_each_colour_has_its_own_warp_before_the_matrix(tmp_path):
    scales = 0.9, 0.93, 0.96
    opcode = warp(Code.WarpRectilinear, *([scale, 0, 0, 0, 0, 0] for scale in scales))
    planes = [waves(*on_the_sensor(lambda r, s=s: s))[..., n] for n, s in enumerate(scales)]
    expected = save_dng(tmp_path / "b.dng", digitize(np.dstack(planes)), None)
    assert_near(developed(warped(tmp_path / "a.dng", opcode, pattern=None)), developed(expected), 0.004)


def test_a_warp_of_pixels_that_are_not_square(tmp_path):
    sensor = read(warped(tmp_path / "a.dng", WARPS["tilted"][0], tags={DngTag.SCALE: ("2I", (2, 1))}))
    x, y = on_the_sensor(*WARPS["tilted"][1:], aspect=2)
    assert sensor.opcodes.warp.source(COLUMNS + 1j * ROWS[:, None]) == pytest.approx(x + 1j * y)


def test_a_stand_in_for_the_second_warp_is_passed_over(tmp_path):
    second = WARPS["second"][0]
    both = warped(tmp_path / "a.dng", second, BARREL, optional=[0])
    assert np.array_equal(developed(both), developed(warped(tmp_path / "b.dng", second)))
    assert len(read(warped(tmp_path / "c.dng", second, BARREL)).opcodes.warp.lenses) == 2
    assert not read(warped(tmp_path / "d.dng", warp(Code.WarpRectilinear, [1, 0, 0, 0, 0, 0]))).opcodes.warp


@pytest.mark.parametrize("is_gain_first", [True, False])
@pytest.mark.parametrize("is_radial", [True, False])
def test_gains_before_and_after_a_warp(tmp_path, is_gain_first, is_radial):
    x, y = on_the_sensor(barrel)
    u, v = (x, y) if is_gain_first else (COLUMNS, ROWS[:, None])
    if is_radial:
        opcode = Code.FixVignetteRadial, struct.pack(">7d", 0.5, 0, 0, 0, 0, 0.5, 0.5)
        gains = 1 + 0.5 * ((u - 63.5) ** 2 + (v - 47.5) ** 2) / 80**2
    else:
        opcode = gain_map(np.array([[1, 1.4], [1.2, 1.6]])[..., None].repeat(3, axis=2))
        gains = 1 + 0.4 * (u + 0.5) / 128 + 0.2 * (v + 0.5) / 96
    path = warped(tmp_path / "a.dng", *[opcode, BARREL][:: 1 if is_gain_first else -1], pattern=None)
    assert_shows((developed(path) / gains[..., None])[2:-2, 2:-2], x[2:-2, 2:-2], y[2:-2, 2:-2])


@pytest.mark.parametrize("orientation", [1, 6, 7])
def test_rectangles_samples_and_previews_are_those_of_the_warped_picture(tmp_path, orientation):
    picture = np.full((192, 256, 3), [0.1, 0.25, 0.1])
    picture[26:46, 30:50] = 0.2
    strong = warp(Code.WarpRectilinear, [0.95, -0.2, 0, 0, 0, 0])
    path = dng(tmp_path / "a.dng", picture, tags={THIRD: opcode_list(strong), 274: ("H", orientation)})
    whole = developed(path)
    is_grey = whole[..., 0] > 0.15
    y, x = np.argwhere(is_grey).mean(axis=0).round().astype(int).tolist()
    assert truewhite.estimate(path, grey=(x - 4, y - 4, 8, 8)).illuminant == pytest.approx(LIGHT, rel=1e-3)

    correction = truewhite.find_correction(path, **WARM)
    preview = decoded(render_preview(as_photo(shrink(read(path), 64)), correction).pixels) / BRIGHTER
    sample = overview(read(path), 64).rgb / LIGHT
    for small in (preview, sample):
        is_light = small[..., 0] > (small[..., 0].min() + small[..., 0].max()) / 2
        assert 4 * np.argwhere(is_light).mean(axis=0) + 1.5 == pytest.approx((y, x), abs=2.5)


def test_what_is_left_out_is_named(tmp_path):
    tags = {
        FIRST: opcode_list(BARREL),
        SECOND: opcode_list((99, b"new"), gain_map(np.zeros((2, 2, 1))), optional=[1]),
    }
    (result,) = truewhite.correct(dng(tmp_path / "a.dng", tags=tags), tmp_path / "out", **WARM)
    assert result.message == "DNG opcodes left out: WarpRectilinear, number 99, GainMap"
    diagonal = {DngTag.LAYOUT: ("H", 2), THIRD: opcode_list(BARREL)}
    path = save_dng(tmp_path / "b.dng", np.full((120, 120), BLACK + 3000, np.uint16), tags=diagonal)
    assert read(path).opcodes.left_out == ("WarpRectilinear",)


@pytest.mark.parametrize(
    "opcode",
    [
        *((code, b"\0\0\0") for code in Code),
        warp(Code.WarpRectilinear, [np.nan, 0, 0, 0, 0, 0]),
        warp(Code.WarpRectilinear, [1e6, 0, 0, 0, 0, 0]),
        warp(Code.WarpFisheye, [0, 0, 0, 0]),
        (Code.WarpFisheye, struct.pack(">I6d", 1, 1, 0, 0, 0, np.inf, 0.5)),
        numbered(Code.MapPolynomial, [0, 1e300], ">f8"),
        (Code.TrimBounds, struct.pack(">4I", 200, 0, 300, 10)),
        (Code.FixVignetteRadial, struct.pack(">7d", -2, 0, 0, 0, 0, 0.5, 0.5)),
        numbered(Code.ScalePerRow, [np.inf]),
    ],
    ids=lambda opcode: opcode[0].name,
)
def test_a_damaged_opcode_that_must_be_applied(tmp_path, opcode):
    with pytest.raises(truewhite.TruewhiteError, match=f"damaged.*{opcode[0].name}"):
        read(dng(tmp_path / "a.dng", tags={SECOND: opcode_list(opcode)}))


@needs_shared
def test_a_real_phones_polynomials():
    found = truewhite.estimate(SHARED / "faults/raw/lg_g4_phone.dng", method="as-shot")
    assert (found.temperature, found.tint) == pytest.approx((5015, 6), abs=1)
    sensor = read(SHARED / "faults/raw/lg_g4_phone.dng")
    assert len(sensor.opcodes.curves) == 3
    assert not sensor.opcodes.notes


@pytest.mark.parametrize("options", [{}, {"planarconfig": "separate"}])
def test_a_scans_infrared_plane_is_passed_over(tmp_path, options):
    colors = digitize(on_sensor(scene(), LIGHT))
    four = np.dstack([colors, np.full((96, 128), WHITE, np.uint16)])
    four = np.moveaxis(four, -1, 0) if options else four
    tags = {DngTag.BLACK: ("H", [BLACK] * 3 + [0]), DngTag.WHITE: ("H", [WHITE] * 3 + [65535])}
    scan, plain = save_dng(tmp_path / "a.dng", four, None, tags, **options), tmp_path / "b.dng"
    assert np.array_equal(truewhite.correct(scan), truewhite.correct(save_dng(plain, colors, None)))


@needs_shared
def test_the_shared_scan_with_infrared():
    path = SHARED / "faults/raw/scan_with_infrared.dng"
    colors = tifffile.imread(path)[..., :3] / 65535 * BRIGHTER  # its matrix is sRGB's
    is_linear = colors.max(axis=2) < 0.5
    picture = decoded(truewhite.correct(path, method="as-shot"))
    assert difference(picture[is_linear], colors[is_linear]) < 0.3
