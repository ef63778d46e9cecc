import csv

import colour
import numpy as np
import pytest

from scripts.simulate import CAMERA
from tests.helpers import SHARED, needs_shared
from truewhite.color.adaptation import BRADFORD, CAT16, adaptation_matrix
from truewhite.color.camera_matrices import CameraMatrices
from truewhite.color.difference import angular_error, delta_e76, delta_e2000
from truewhite.color.spaces import SPACES
from truewhite.color.temperature import temperature_to_xy, xy_to_temperature
from truewhite.color.xyz import D50, D65, lab_to_xyz, xy_to_xyz, xyz_to_lab, xyz_to_xy

RANDOM = np.random.default_rng(0).random((2, 500, 3))
LAB = RANDOM * (100, 240, 240) - (0, 120, 120)
NAMES = ("sRGB", "Adobe RGB (1998)", "Display P3", "ProPhoto RGB", "Linear Rec.2020")


@pytest.mark.parametrize(("key", "name"), list(zip(SPACES, NAMES, strict=True)))
def test_spaces_match_colour_science(key, name):
    space, reference = SPACES[key], colour.RGB_COLOURSPACES[name]
    matrix = colour.normalised_primary_matrix(reference.primaries, reference.whitepoint)
    assert space.to_xyz(space.white) == pytest.approx(matrix, abs=1e-9)
    assert space.to_xyz().sum(axis=1) == pytest.approx(D65)
    values = RANDOM**3
    assert space.curve.decode(values) == pytest.approx(reference.cctf_decoding(values), abs=1e-7)
    assert space.curve.encode(values) == pytest.approx(reference.cctf_encoding(values), abs=1e-6)


@pytest.mark.parametrize("key", SPACES)
def test_curves_go_there_and_back_beyond_0_and_1(key):
    curve, values = SPACES[key].curve, RANDOM * 6 - 2
    assert curve.encode(curve.decode(values)) == pytest.approx(values, abs=1e-6)


def test_lab_matches_colour_science_and_goes_back():
    xyz = RANDOM**4
    assert xyz_to_lab(xyz) == pytest.approx(colour.XYZ_to_Lab(xyz, xyz_to_xy(D50)), abs=1e-9)
    assert lab_to_xyz(xyz_to_lab(xyz, D65), D65) == pytest.approx(xyz, abs=1e-12)


@pytest.mark.parametrize(("cones", "name"), [(BRADFORD, "Bradford"), (CAT16, "CAT16")])
def test_adaptation_matches_colour_science(cones, name):
    for source, target in xy_to_xyz(0.28 + 0.15 * RANDOM[0, :40, :2]).reshape(-1, 2, 3):
        reference = colour.adaptation.matrix_chromatic_adaptation_VonKries(source, target, name)
        assert adaptation_matrix(source, target, cones) == pytest.approx(reference, abs=1e-9)


@pytest.mark.parametrize("temperature", [1500, 2856, 4000, 6504, 12000, 40000])
@pytest.mark.parametrize("tint", [-100, 0, 45])
def test_temperature_matches_ohnos_method(temperature, tint):
    observer = colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"]
    xy = colour.UCS_uv_to_xy(colour.temperature.CCT_to_uv_Ohno2013([temperature, tint / 3000], observer))
    assert temperature_to_xy(temperature, tint) == pytest.approx(xy, abs=3e-5)
    found = xy_to_temperature(xy)
    assert 1e6 / found[0] == pytest.approx(1e6 / temperature, abs=0.05)
    assert found[1] == pytest.approx(tint, abs=0.05)


def test_temperature_goes_there_and_back():
    for mired, tint in RANDOM[0, :200, :2] * (640, 300) + (20, -150):
        temperature, found_tint = xy_to_temperature(temperature_to_xy(1e6 / mired, tint))
        assert (1e6 / temperature, found_tint) == pytest.approx((mired, tint), abs=0.01)


def test_differences_match_colour_science():
    first, second = LAB.copy()
    first[:20, 1:] = 0
    assert delta_e2000(first, second) == pytest.approx(colour.delta_E(first, second, "CIE 2000"), abs=1e-9)
    assert delta_e76(first, second) == pytest.approx(colour.delta_E(first, second, "CIE 1976"))


@needs_shared
def test_sharmas_34_pairs():
    rows = list(csv.reader((SHARED / "devices/sharma_ciede2000_34.csv").read_text().splitlines()))[1:]
    table = np.array(rows, dtype=float)
    assert len(table) == 34
    assert delta_e2000(table[:, 1:4], table[:, 4:7]) == pytest.approx(table[:, 7], abs=1e-4)
    assert delta_e2000(table[:, 4:7], table[:, 1:4]) == pytest.approx(table[:, 7], abs=1e-4)


def test_angular_error_is_the_angle_at_any_scale():
    first, second = RANDOM
    cosine = (first * second).sum(axis=1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)
    assert angular_error(first, 7 * second) == pytest.approx(np.degrees(np.arccos(cosine)))
    assert angular_error(first, 3 * first) == pytest.approx(0, abs=1e-10)


def test_two_matrices_blend_in_mired_and_invert():
    tungsten = CAMERA * [[1.1], [1], [0.9]]
    calibration = CameraMatrices((tungsten, CAMERA), (2500, 5000))
    assert calibration.matrix(1e6 / 300) == pytest.approx((tungsten + CAMERA) / 2)
    assert calibration.matrix(2000) == pytest.approx(tungsten)
    assert calibration.matrix(9000) == pytest.approx(CAMERA)
    for temperature in (2000, 3300, 4500, 9000):
        xy = temperature_to_xy(temperature, 12)
        light = calibration.light(xy)
        assert calibration.chromaticity(light) == pytest.approx(xy, abs=1e-5)
        assert calibration.balanced_to_xyz(light).sum(axis=1) == pytest.approx(D65)
