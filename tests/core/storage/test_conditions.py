"""Colours that are for another illuminant or observer, and layouts that hold no measurements."""

import numpy as np
import pytest

from tests.core.storage.test_measurements import cgats
from tests.helpers import SHARED, needs_shared
from truewhite.color.difference import delta_e2000
from truewhite.color.grid import nodes_of
from truewhite.color.spectra import BANDS, observer, reflectance_to_xyz, responses, standard_light
from truewhite.color.xyz import D65, xyz_to_lab
from truewhite.errors import TruewhiteError
from truewhite.profiles.patches import read_patches
from truewhite.spectra.fitting import COLORCHECKER
from truewhite.storage.tables.conditions import stated_in
from truewhite.storage.tables.curves import read_surfaces
from truewhite.storage.tables.measurements import read_measurements

SPECTRA = read_surfaces(COLORCHECKER).spectra
TRUTH = xyz_to_lab(reflectance_to_xyz(BANDS, SPECTRA))
XYZ = SPECTRA @ responses(observer(), standard_light("D65")).T
LAB = xyz_to_lab(XYZ, D65)
SPECTRAL = " ".join(f"SPEC_{band}" for band in BANDS)


def written(path, start, titles, *columns):
    rows = "\n".join(" ".join(f"{value:.5f}" for value in row) for row in np.hstack(columns))
    path.write_text(cgats(titles, rows, start))
    return path


def error_of(found):
    return delta_e2000(xyz_to_lab(found.xyz), TRUTH).mean()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('ILLUMINATION_NAME\t"D65"\nOBSERVER_ANGLE\t"10"', "D65 and 10°"),
        ('WEIGHTING_FUNCTION "ILLUMINANT, A"\nWEIGHTING_FUNCTION "OBSERVER, 10 degree"', "A and 10°"),
        ('MEASUREMENT_SOURCE "Illumination=F11 ObserverAngle=2° WhiteBase=Abs"', "F11 and 2°"),
        ('INSTRUMENTATION "D65, 10 degree, geometry 45/0"', "D65 and 10°"),
        ('DESCRIPTOR "SpyderCheckr (D65)"', "D65 and 2°"),
        ('OBSERVER "1964_10"', "D50 and 10°"),
        ('ILLUMINANT_WHITE_POINT_XYZ "1.098494 1.000000 0.355908"', "the white point 1.098, 1, 0.356"),
        ("# Reference white: 95.047, 100, 108.883", "the white point 0.950, 1, 1.089"),
        ("Illuminant/Observer C/2", "C and 2°"),
        ("L*(10°/TL84)", "F11 and 10°"),
        ("L*_D65_10", "D65 and 10°"),
        ('MEASUREMENT_SOURCE "Illumination=D65"\nWEIGHTING_FUNCTION "ILLUMINANT, D50"', "D50 and 2°"),
        ('MEASUREMENT_SOURCE "MeasurementCondition=M1 Filter=D65"\nINSTRUMENT_FILTER "D65"', "D50 and 2°"),
        ("# Viewing booth: D65\n# Monitor white: D65\n# Batch D65", "D50 and 2°"),
        ("Adapted from D65 to D50", "D50 and 2°"),
        ("Chart A, Nikon D750 at F11, 45°/0°, 10 °C, in the light a window gave", "D50 and 2°"),
        ('CREATED "2/10/2026"\nMEDIA_WHITE_POINT "90 92 70"', "D50 and 2°"),
    ],
)
def test_the_ways_of_stating_a_light(text, name):
    assert stated_in(text.splitlines()).name == name


@pytest.mark.parametrize("start", ['CGATS.17\nILLUMINATION_NAME "D65"', 'CTI3\nILLUMINANT "U30"', "CTI3"])
@pytest.mark.parametrize(("titles", "values"), [("XYZ_X XYZ_Y XYZ_Z", 100 * XYZ), ("LAB_L LAB_A LAB_B", LAB)])
def test_spectra_outrank_colours_for_another_light(tmp_path, start, titles, values):
    found = read_measurements(written(tmp_path / "a", start, f"{titles} {SPECTRAL}", values, SPECTRA))
    assert error_of(found) < 0.01 and "took its spectra" in found.notes[0]


@pytest.mark.parametrize(
    ("heading", "titles", "values"),
    [
        ("Illuminant,D65\n", "X,Y,Z", XYZ),
        ("# D65/2\n", "L,a,b", LAB),
        ("", "L*(D65),a*(D65),b*(D65)", LAB),
        ("", "X_D65,Y_D65,Z_D65", XYZ),
        ("", "X,Y,Z,L,a,b", np.hstack([XYZ, LAB])),
        ("", "X,Y,Z,Illuminant", np.c_[XYZ, ["D65"] * 24]),
    ],
)
def test_without_spectra_they_are_adapted_with_a_note(tmp_path, heading, titles, values):
    np.savetxt(tmp_path / "a.csv", values, "%s", ",", header=heading + titles, comments="")
    found = read_measurements(tmp_path / "a.csv")
    assert error_of(found) < 0.6 and "adapted to D50" in found.notes[0]


def test_an_unknown_light_is_refused_and_an_unstated_one_doubted(tmp_path):
    with pytest.raises(TruewhiteError, match="its colours are for D93"):
        read_measurements(written(tmp_path / "a", 'ILLUMINANT "D93"', "XYZ_X XYZ_Y XYZ_Z", XYZ))
    found = read_measurements(written(tmp_path / "a", "CGATS.17", "XYZ_X XYZ_Y XYZ_Z", XYZ))
    assert "looks like D65" in found.notes[0]


def test_a_reference_is_read_the_same_way(tmp_path):
    np.savetxt(tmp_path / "rgb.csv", XYZ, "%g", ",", header="R,G,B", comments="")
    reference = written(tmp_path / "a", 'ILLUMINANT "D65"', f"XYZ_X XYZ_Y XYZ_Z {SPECTRAL}", XYZ, SPECTRA)
    found = read_patches(tmp_path / "rgb.csv", reference=str(reference))
    assert found.lab == pytest.approx(TRUTH, abs=0.01) and "took its spectra" in found.notes[0]


@pytest.mark.parametrize("has_xyz", [True, False])
def test_a_display_shines_by_itself(tmp_path, has_xyz):
    rgb, primaries = nodes_of(3), np.exp(-(((BANDS - np.array([[620], [535], [450]])) / 25) ** 2))
    spectra = 7 * rgb**2.2 @ primaries
    xyz = spectra @ responses(observer(), standard_light("E")).T
    titles = f"RGB_R RGB_G RGB_B {'XYZ_X XYZ_Y XYZ_Z' if has_xyz else 'U V W'} {SPECTRAL}"
    start = 'CTI3\nDESCRIPTOR "Set to D65"\nDEVICE_CLASS "DISPLAY"'
    found = read_patches(written(tmp_path / "a", start, titles, 100 * rgb, 30 * xyz, spectra))
    assert found.display_white == pytest.approx(xyz[-1] / xyz[-1, 1], abs=1e-4) and not found.notes


@pytest.mark.parametrize(
    ("start", "white"),
    [
        ("CTI1", (90, 93, 77)),
        ("CTI2", (90, 93, 77)),
        ('CTI3\nORIGINATOR "Argyll printtarg"', (90, 93, 77)),
        ("CGATS.17", (95.1065, 100, 108.844)),
    ],
)
def test_a_layout_gives_device_values_and_no_colours(tmp_path, start, white):
    rgb = 100 * nodes_of(3)[-24:]
    layout = written(tmp_path / "a.ti3", start, "RGB_R RGB_G RGB_B XYZ_X XYZ_Y XYZ_Z", rgb, rgb / 100 * white)
    for reference in (None, str(layout)):
        with pytest.raises(TruewhiteError, match="layout of a chart"):
            read_patches(layout, reference=reference)
    found = read_patches(layout, "output", "colorchecker")
    assert found.rgb == pytest.approx(rgb / 100) and delta_e2000(found.lab, TRUTH).mean() < 1.5


def test_24_values_to_print_are_not_taken_for_a_colorchecker(tmp_path):
    with pytest.raises(TruewhiteError, match="no Lab, XYZ or spectra"):
        read_patches(written(tmp_path / "a", "CGATS.17", "RGB_R RGB_G RGB_B", 255 * nodes_of(3)[:24]))


@needs_shared
@pytest.mark.parametrize("name", ["display_dell_up2516d.ti3", "printer_rgb_2871_spectral.txt"])
def test_real_measurements_get_no_note(name):
    assert not read_measurements(SHARED / "devices" / name).notes
