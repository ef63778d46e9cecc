import numpy as np
import pytest

from tests.helpers import SHARED, needs_shared
from truewhite.color.difference import delta_e76
from truewhite.color.xyz import lab_to_xyz, xyz_to_lab
from truewhite.errors import TruewhiteError
from truewhite.profiles.patches import read_patches
from truewhite.storage.tables.measurements import read_measurements

RGB, LAB = np.array([[1, 0.2, 0], [1, 1, 1]]), np.array([[50.5, -3, 4], [95, 0, -2]])
X1, X2 = (" ".join(f"{value:.5f}" for value in 100 * xyz) for xyz in lab_to_xyz(LAB))


def cgats(titles, rows, start="CGATS.17"):
    return f"{start}\nBEGIN_DATA_FORMAT\n{titles}\nEND_DATA_FORMAT\nBEGIN_DATA\n{rows}\nEND_DATA\n"


def read(tmp_path, text, **options):
    (tmp_path / "a").write_bytes(text.encode())
    return read_measurements(tmp_path / "a", **options)


@pytest.mark.parametrize(
    "text",
    [
        "R,G,B,L,a,b\n255,51,0,50.5,-3,4\n255,255,255,95,0,-2",
        "b,a,L,B,G,R\n4,-3,50.5,0,51,255\n-2,0,95,255,255,255",
        "r,g,b,l,A,B\n1,0.2,0,50.5,-3,4\n1,1,1,95,0,-2",
        "l,A,B,r,g,b\n50.5,-3,4,1,0.2,0\n95,0,-2,1,1,1",
        "R,G,b,L,a,B\n1,0.2,0,50.5,-3,4\n1,1,1,95,0,-2",
        "B,G,R,L,A,B\n0,0.2,1,50.5,-3,4\n1,1,1,95,0,-2",
        "R,L,G,a,B,b\n1,50.5,0.2,-3,0,4\n1,95,1,0,1,-2",
        "R,G,B,L*_D50,a*_D50,b*_D50\n1,0.2,0,50.5,-3,4\n1,1,1,95,0,-2",
        "name,R,G,B,L,a,b\nA,1,0.2,0,50.5,-3,4\nB,1,1,1,95,0,-2\nMean,1,0.6,0.5,72.75,-1.5,1",
        "r,g,b,l,a,b\n1,0.2,0,50.5,-3,4\n1,1,1,95,0,-2",
        "My chart\n\nL*;a*;b*;Red (%);Green (%);Blue (%);note\r\n"
        "50,5;-3;4;100;20;0;x\r\n;;\r\n95;0;-2;100;100;100\r\n",
        f"R\tG\tB\tX\tY\tZ\n65535 13107 0 {X1}\n65535 65535 65535 {X2}".replace(" ", "\t"),
        cgats(
            "SAMPLE_ID RGB_R RGB_G RGB_B XYZ_X XYZ_Y XYZ_Z",
            f'"A 1" 100 20 0 {X1} # note\n2 100 100 100\n{X2}',
            "CTI3",
        ),
        cgats(
            "SAMPLE_NAME\tRGB_R\tRGB_G\tRGB_B\tLAB_L\tLAB_A\tLAB_B",
            "\t255\t51\t0\t50,5\t-3\t4\nno ink\t255\t255\t255\t95\t0\t-2",
        ),
    ],
)
def test_the_same_patches_as_people_save_them(tmp_path, text):
    (tmp_path / "a").write_bytes(text.encode())
    found = read_patches(tmp_path / "a", "output")
    assert found.rgb == pytest.approx(RGB) and found.lab == pytest.approx(LAB, abs=1e-3)


@pytest.mark.parametrize(("title", "value"), [("SPEC_{}", 18), ("SPECTRAL_NM{}", 0.18), ("{} nm", 0.18)])
def test_spectra_in_percent_or_not(tmp_path, title, value):
    bands = range(400, 701, 20)
    found = read(tmp_path, ",".join(map(title.format, bands)) + "\n" + ",".join([str(value)] * len(bands)))
    assert xyz_to_lab(found.xyz)[0] == pytest.approx([49.496, 0, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("C,M,Y,K,L,a,b\n0,0,0,0,95,0,0", "CMYK"),
        (cgats("CMYK_C CMYK_M CMYK_Y CMYK_K LAB_L LAB_A LAB_B", "0 0 0 0 95 0 0"), "CMYK"),
        (cgats("RGB_R RGB_G RGB_B", "1 2 3")[:-9], "truncated"),
        (cgats("RGB_R RGB_G RGB_B", "1 2 3 4"), "line 6"),
        ("R,G,B,L,a,b\n1,1,1,nan,0,0", "line 2: L\\* must be a plain number"),
        ("R,G,B,L,a,b\n1,1,1,0.9,0,0", "0 to 100"),
        ("R,G,B,Y,x,y\n1,1,1,90,0.3,0.3", "two columns"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, text, cause):
    with pytest.raises(TruewhiteError, match=cause):
        read(tmp_path, text)


def test_blue_does_not_stand_in_for_a_missing_b(tmp_path):
    assert read(tmp_path, "R,G,B,L,a\n90,80,70,50,3").xyz is None


def test_damage_gives_our_error_or_finite_numbers(tmp_path):
    rng = np.random.default_rng(0)
    sound = cgats(
        "SAMPLE_ID RGB_R RGB_G RGB_B XYZ_X XYZ_Y XYZ_Z", f"1 100 20 0 {X1}\n2 100 100 100 {X2}", "CTI3"
    )
    for _ in range(400):
        letters = list(sound)
        for place in rng.integers(len(letters), size=2):
            letters[place] = rng.choice(list('\n "#-9e,\t_'))
        try:
            found = read(tmp_path, "".join(letters))
        except TruewhiteError:
            continue
        assert all(values is None or np.isfinite(values).all() for values in (found.device_values, found.xyz))


@needs_shared
def test_spectra_give_the_lab_that_the_instrument_wrote(tmp_path):
    text = (SHARED / "devices/printer_rgb_2871_spectral.txt").read_text()
    by_spectra = read(tmp_path, text.replace("XYZ_X", "A").replace("LAB_L", "C"))
    assert delta_e76(xyz_to_lab(by_spectra.xyz), xyz_to_lab(read(tmp_path, text).xyz)).mean() < 0.15
