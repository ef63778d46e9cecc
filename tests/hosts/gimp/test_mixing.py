"""Corrections that mix channels and take off a veil, and the choice to assume a cast, in real GIMP."""

from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.core.formats.test_icc import scanner_profile
from tests.helpers import encoded
from tests.hosts.gimp.driving import model_finding
from tests.hosts.gimp.pictures import CASTS, CLICK, PHOTO, after, assert_matches, lab
from truewhite.color.difference import delta_e2000
from truewhite.color.spaces import ADOBE_RGB, LINEAR_REC2020, PROPHOTO, SRGB
from truewhite.correction.apply import apply, veil_and_matrix
from truewhite.correction.decide import with_known_light
from truewhite.estimation.mixing import Mixing
from truewhite.formats.icc import write_profile
from truewhite.formats.picture import Picture, space_encoding
from truewhite.formats.reading import opened, read_photo

SMALL = PHOTO[::4, ::4]


def correction_for(picture, light, mixing):
    return replace(with_known_light(light, picture.info), mixing=Mixing.of(*mixing))


def cast_photo(gimp, cast, dtype=np.uint8, space=SRGB, profile=None, linear=SMALL, alpha=None):
    """Writes a.tif, with a blown corner, and wanted.tif. Returns the file's light and the mixing."""

    def write(name, pixels):
        extra = {} if alpha is None else {"extrasamples": ["unassalpha"]}
        tags = {"photometric": "rgb", "iccprofile": profile or write_profile(space)}
        tifffile.imwrite(gimp.home / name, pixels, **tags, **extra)

    light, mixing = CASTS[cast]
    in_srgb = correction_for(Picture(linear, space_encoding(SRGB), 1), light, mixing)
    veil, matrix = veil_and_matrix(SRGB.to_xyz(), in_srgb)
    shown = np.clip(0.8 * linear @ np.linalg.inv(matrix).T * (1 - veil) + veil, 0, 1)
    shown[-12:, -12:] = 1
    pixels = encoded(shown, np.uint8 if dtype == np.uint8 else np.uint16, space)
    pixels = (pixels / 65535).astype(dtype) if dtype == np.float32 else pixels
    write("a.tif", pixels if alpha is None else np.dstack([pixels, alpha.astype(dtype)]))
    with opened(gimp.home / "a.tif") as source:
        picture = read_photo(source)
        light = tuple(np.linalg.solve(picture.encoding.to_xyz, SRGB.to_xyz() @ light).tolist())
        write("wanted.tif", apply(picture, correction_for(picture, light, mixing)).pixels)
    return light, mixing


def assert_as_wanted(gimp, result):
    assert_matches(result, lab(gimp.home / "wanted.tif"), gimp.home / "a.tif")
    assert result[-4, -4] == pytest.approx([100, 0, 0], abs=0.3)


@pytest.mark.parametrize(
    ("gimp", "cast", "dtype", "space"),
    [
        ("gimp2", "stage", np.uint8, SRGB),
        ("gimp2", "under water", np.uint16, PROPHOTO),
        ("gimp2", "under water", np.float32, LINEAR_REC2020),
        ("gimp3", "darkening", np.uint16, ADOBE_RGB),
        ("gimp3", "sodium", np.uint8, SRGB),
        ("gimp3", "stage", np.uint8, SRGB),
        ("gimp3", "stage", np.uint16, PROPHOTO),
        ("gimp3", "under water", np.uint8, SRGB),
        ("gimp3", "under water", np.uint16, PROPHOTO),
        ("gimp3", "under water", np.float32, LINEAR_REC2020),
    ],
    indirect=["gimp"],
)
def test_a_mixing_matches_apply(gimp, cast, dtype, space):
    with model_finding(gimp, *cast_photo(gimp, cast, dtype, space)):
        assert_as_wanted(gimp, after(gimp, CLICK))


def test_a_mixing_through_a_profile_that_is_only_a_table(gimp3):
    with model_finding(gimp3, *cast_photo(gimp3, "mild", np.uint16, ADOBE_RGB, scanner_profile())):
        assert_as_wanted(gimp3, after(gimp3, CLICK))


def test_the_veil_survives_xcf_and_gives_way_to_a_second_run_unless_it_was_changed(gimp3):
    names = "result = filters(layers(image)[0])"
    change = """
(veil,) = [each for each in layers(image)[0].get_filters() if each.get_name().endswith('veil')]
color = veil.get_config().get_property('value').duplicate()
color.set_rgba(0, 0, 0, color.get_rgba()[3])
veil.get_config().set_property('value', color)
veil.update()
"""
    with model_finding(gimp3, *cast_photo(gimp3, "under water", np.uint16, PROPHOTO)):
        first = after(gimp3, f"{CLICK}\nexport(image, 'a.xcf')")
        at_first = gimp3(names)
        for code in ("", CLICK):
            assert delta_e2000(after(gimp3, code, "a.xcf"), first).max() < 0.05
            assert gimp3(names) == at_first
        gimp3(change + CLICK)
    assert gimp3(names)[: len(at_first) + 1] == [*at_first, "Auto Color Constancy 2"]


def test_the_whole_veil_comes_off_a_half_transparent_pixel(gimp3):
    alpha = np.full(SMALL.shape[:2], 128)
    with model_finding(gimp3, *cast_photo(gimp3, "under water", linear=SMALL / 3, alpha=alpha)):
        gimp3(f"image = load('a.tif')\n{CLICK}\nexport(image, 'b.png')")
    assert np.array_equal(np.asarray(Image.open(gimp3.home / "b.png"))[..., 3], alpha)
    assert delta_e2000(lab(gimp3.home / "b.png"), lab(gimp3.home / "wanted.tif"))[:-12].mean() < 0.5


def test_a_veil_leaves_no_halo_on_a_feathered_selection(gimp3):
    grey = np.full((128, 256, 3), 0.25)
    with model_finding(gimp3, *cast_photo(gimp3, "under water", np.uint16, linear=grey)):
        row = after(gimp3, f"select(image, 128, 0, 128, 100, 60)\n{CLICK}")[50, :190]
    assert np.hypot(*row[0, 1:]) > 25 and np.hypot(*row[-1, 1:]) < 1
    darker, lighter = sorted(row[[0, -1], 0])
    assert darker - 1 < row[:, 0].min() and row[:, 0].max() < lighter + 1


@pytest.mark.parametrize("selection", ["", "select(image, 0, 0, 128, 127)"], ids=["whole", "selected"])
def test_assuming_a_cast_corrects_what_the_doubt_leaves(gimp, selection):
    with model_finding(gimp, *cast_photo(gimp, "mild"), has_cast=0):
        left = after(gimp, f"{selection}\nassert not balance(image, strength=1)")
        assert np.array_equal(left, lab(gimp.home / "a.tif"))
        assert_as_wanted(gimp, after(gimp, f"{selection}\nassert not balance(image, assume_cast=True)"))


def test_the_old_dialog_can_assume_a_cast(gimp2):
    call = "pdb.plug_in_truewhite_dialog(image, layers(image)[0], 0, 1, 0, 0, 0, False, True, False)"
    with model_finding(gimp2, *cast_photo(gimp2, "mild"), has_cast=0):
        assert_as_wanted(gimp2, after(gimp2, call))


def test_script_fu_need_not_pass_the_new_argument(gimp3):
    call = """
script = '(plug-in-truewhite-options RUN-NONINTERACTIVE %d (vector %d) "auto" 1 0 0 0 FALSE)'
evaluate = Gimp.get_pdb().lookup_procedure('plug-in-script-fu-eval')
config = evaluate.create_config()
config.set_property('run-mode', Gimp.RunMode.NONINTERACTIVE)
config.set_property('script', script % (image.get_id(), layers(image)[0].get_id()))
assert evaluate.run(config).index(0) == Gimp.PDBStatusType.SUCCESS, Gimp.get_pdb().get_last_error()
"""
    with model_finding(gimp3, *cast_photo(gimp3, "mild")):
        assert_as_wanted(gimp3, after(gimp3, call))
