"""The plug-in in real GIMP 2.10 and 3, without a window."""

import numpy as np
import pytest
import tifffile
from PIL import Image

import truewhite
from scripts.simulate import with_cast
from tests.core.formats.test_icc import scanner_profile
from tests.helpers import SAMPLES, corrected, dng, scene, still_life
from tests.hosts.gimp.driving import core_replaced
from tests.hosts.gimp.pictures import CLICK, PHOTO, after, assert_matches, lab, photo
from truewhite.color.difference import delta_e2000
from truewhite.color.spaces import ADOBE_RGB, LINEAR_REC2020, PROPHOTO, SRGB
from truewhite.formats.icc import write_profile


@pytest.mark.parametrize(
    ("dtype", "space", "kelvin"),
    [
        (np.uint8, SRGB, 4000),
        (np.uint8, SRGB, 20000),
        (np.uint8, ADOBE_RGB, 3300),
        (np.uint16, PROPHOTO, 4000),
        (np.uint16, LINEAR_REC2020, 4000),
        (np.float32, LINEAR_REC2020, 4000),
        (np.float32, SRGB, 4000),
    ],
)
def test_one_click_matches_the_command(gimp, dtype, space, kelvin):
    original = photo(gimp, dtype, space, kelvin)
    result = after(gimp, CLICK)
    assert_matches(result, lab(corrected(original)), original)
    assert result[-8, -8] == pytest.approx([100, 0, 0], abs=0.3)


@pytest.mark.parametrize("precision", ["u16-linear", "u32-non-linear", "half-linear", "float-linear"])
def test_after_a_change_of_precision(gimp, precision):
    original = photo(gimp, np.uint16, ADOBE_RGB)
    result = after(gimp, f"convert(image, '{precision}')\n{CLICK}\nconvert(image, 'u16-non-linear')")
    assert_matches(result, lab(corrected(original)), original)


def test_a_profile_that_is_only_a_table(gimp):
    original = photo(gimp, np.uint16, ADOBE_RGB, profile=scanner_profile())
    assert_matches(after(gimp, CLICK), lab(corrected(original)), original)


def test_gains_above_two_and_the_options(gimp):
    original = photo(gimp, kelvin=2700, linear=still_life(1))
    options = {
        "method": "grey-world",
        "strength": 0.95,
        "ambience": 0.05,
        "temperature_offset": -9,
        "tint_offset": 4,
    }
    assert max(truewhite.estimate(original, **options).multipliers) > 2.5
    result = after(gimp, f"assert not balance(image, **{options})")
    assert_matches(result, lab(corrected(original, **options)), original)
    assert result[-8, -8] == pytest.approx([100, 0, 0], abs=0.3)


def test_automatic_ambience_takes_the_place_of_the_slider(gimp):
    original = photo(gimp, kelvin=2700)
    neutral = lab(corrected(original))
    result = after(gimp, "assert not balance(image, ambience=0.9, auto_ambience=True)")
    assert_matches(result, lab(corrected(original, ambience="auto")), original)
    assert delta_e2000(result, neutral).mean() > 1


@pytest.mark.parametrize("method", ["luminance-table", "luminance-net", "shufflenet"])
def test_the_published_methods(gimp, method):
    original = photo(gimp)
    result = after(gimp, f"assert not balance(image, method={method!r})")
    assert_matches(result, lab(corrected(original, method=method)), original)


def test_floats_beyond_white_are_not_cut(gimp):
    tifffile.imwrite(
        gimp.home / "a.tif",
        with_cast(20 * scene(), 4000).astype(np.float32),
        iccprofile=write_profile(LINEAR_REC2020),
        photometric="rgb",
    )
    after(gimp, "assert not balance(image, method='grey-world')")
    expected = tifffile.imread(corrected(gimp.home / "a.tif", method="grey-world"))
    assert tifffile.imread(gimp.home / "b.tif")[..., :3] == pytest.approx(expected, rel=0.01)


def test_alpha_stays_and_hidden_pixels_do_not_vote(gimp):
    linear, alpha = PHOTO.copy(), np.full(PHOTO.shape[:2], 255)
    linear[:, :150], alpha[:, :150], alpha[:, 150:200] = (0.1, 0.6, 0.2), 0, 200
    original = photo(gimp, linear=linear, alpha=alpha)
    gimp(f"image = load('a.tif')\n{CLICK}\nexport(image, 'b.png')")
    assert np.array_equal(np.asarray(Image.open(gimp.home / "b.png"))[..., 3], alpha)
    assert delta_e2000(lab(gimp.home / "b.png"), lab(corrected(original)))[:, 150:].mean() < 0.5


def test_a_selection_gets_its_own_light_and_the_rest_stays(gimp):
    left = photo(gimp, linear=scene(128, 128), kelvin=3500, name="left.tif")
    right = photo(gimp, linear=scene(128, 128), kelvin=12000, name="right.tif")
    both = np.hstack([tifffile.imread(left), tifffile.imread(right)])
    tifffile.imwrite(gimp.home / "a.tif", both)
    result = after(gimp, "select(image, 128, 0, 128, 128)\nassert not balance(image, method='grey-world')")
    assert np.array_equal(tifffile.imread(gimp.home / "b.tif")[:, :128, :3], both[:, :128])
    assert_matches(result[:, 128:], lab(corrected(right, method="grey-world")), right)


def test_a_feathered_selection_has_no_halo(gimp):
    photo(gimp, np.uint16, kelvin=2700, linear=np.full((128, 256, 3), 0.2))
    row = after(gimp, "select(image, 128, 0, 128, 100, 60)\nassert not balance(image, method='grey-world')")[
        50, :190
    ]
    assert np.hypot(*row[0, 1:]) > 25 and np.hypot(*row[-1, 1:]) < 1
    assert np.ptp(row[:, 0]) < 0.5


@pytest.mark.parametrize("precision", ["", "convert(image, 'float-linear')"])
def test_a_grey_selection_corrects_the_whole_layer_and_stays(gimp, precision):
    original = photo(gimp, np.uint16, linear=scene())
    corners = "select(image, 1, 1, 2, 2)\nselect(image, 13, 13, 2, 2)"
    result = after(gimp, f"{precision}\n{corners}\nassert not balance(image, grey=True)")
    assert_matches(result, lab(corrected(original, grey=(0, 0, 16, 16))), original)
    assert gimp("result = selected(image)") == [1, 1, 15, 15]


def test_a_layer_away_from_the_corner(gimp):
    photo(gimp, linear=scene())
    code = "layers(image)[0].set_offsets(40, 30)\nselect(image, 42, 32, 12, 12)\n"
    code += "assert not balance(image, grey=True)"
    assert after(gimp, f"{code}\nlayers(image)[0].set_offsets(0, 0)")[8, 8, 1:] == pytest.approx(
        [0, 0], abs=0.6
    )


def test_a_group_is_balanced_as_what_it_shows(gimp):
    original, alpha = photo(gimp), np.zeros(PHOTO.shape[:2])
    alpha[:, :200] = 255
    photo(gimp, alpha=alpha, name="left.tif"), photo(gimp, alpha=255 - alpha, name="right.tif")
    result = after(gimp, "assert not balance(image, grouped(image, ['left.tif', 'right.tif']))")
    assert_matches(result, lab(corrected(original)), original)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("result = balance(image, grey=True)", "Select something grey"),
        (
            "select(image, 500, 500, 9, 9)\nresult = balance(image, grey=True)",
            "blown out, black or transparent",
        ),
        ("lock(layers(image)[0])\nresult = balance(image)", "locked"),
    ],
)
def test_what_cannot_be_done_is_said_and_changes_nothing(gimp, code, cause):
    original = photo(gimp)
    error = gimp(f"image = load('a.tif')\n{code}\nexport(image, 'b.tif')")
    assert error and cause in error + gimp.log[-300:]
    assert np.array_equal(tifffile.imread(gimp.home / "b.tif")[..., :3], tifffile.imread(original))


@pytest.mark.parametrize(
    ("script", "cause"),
    [(None, "could not be started"), ("echo 'No module named truewhite' >&2", "No module named")],
)
def test_a_missing_or_failing_core_says_what_to_do(gimp, script, cause):
    original = photo(gimp)
    with core_replaced(gimp, script):
        error = gimp("image = load('a.tif')\nresult = balance(image)\nexport(image, 'b.tif')")
    assert error and all(words in error + gimp.log[-400:] for words in (cause, "truewhite install gimp"))
    assert "Traceback" not in gimp.log
    assert np.array_equal(tifffile.imread(gimp.home / "b.tif")[..., :3], tifffile.imread(original))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("import no_such_library", "cannot load a library"), ("[][0]", "bug in Truewhite (IndexError")],
)
def test_our_own_faults_are_not_blamed_on_the_picture(gimp, fault, cause):
    photo(gimp, linear=scene())
    (gimp.home / "faulty.py").write_text(
        "from truewhite_hosts.gimp import serve\n"
        f"serve._correction = lambda *arguments: exec({fault!r})\nserve.main()"
    )
    with core_replaced(gimp, f"exec {{python}} {gimp.home}/faulty.py"):
        error = gimp("image = load('a.tif')\nselect(image, 0, 0, 9, 9)\nresult = balance(image, grey=True)")
    assert error and cause in error + gimp.log[-300:]


def test_the_filters_survive_xcf_and_a_second_run_replaces_them(gimp3):
    original = photo(gimp3)
    first = after(gimp3, f"{CLICK}\nexport(image, 'a.xcf')")
    names = gimp3("result = filters(layers(image)[0])")
    assert names[0] == "Auto Color Constancy"
    assert delta_e2000(after(gimp3, "", "a.xcf"), first).max() < 0.6
    assert delta_e2000(after(gimp3, CLICK, "a.xcf"), first).max() < 0.6
    assert gimp3("result = filters(layers(image)[0])") == names
    bare = after(gimp3, "for each in layers(image)[0].get_filters(): each.delete()", "a.xcf")
    assert delta_e2000(bare, lab(original)).max() < 0.1


def test_the_filters_follow_a_crop_and_a_flip(gimp3):
    photo(gimp3)
    first = after(gimp3, CLICK)
    moved = after(
        gimp3, f"{CLICK}\nimage.crop(312, 412, 200, 100)\nimage.flip(Gimp.OrientationType.HORIZONTAL)"
    )
    assert delta_e2000(moved[:, ::-1], first[100:, 200:]).max() < 0.6


@pytest.mark.parametrize("target", ["layers(image)[0]", "grouped(image, ['a.tif'])"])
def test_it_sees_the_cast_of_the_users_own_filter(gimp3, target):
    photo(gimp3, linear=scene(), kelvin=6500)
    code = f"""layer = {target}
add_filter(layer)
assert not balance(image, layer, method='grey-world') and not balance(image, layer, method='grey-world')"""
    assert after(gimp3, code)[8, 8, 1:] == pytest.approx([0, 0], abs=1.5)
    assert gimp3("result = filters(layer)")[:3] == [
        "Mine",
        "Auto Color Constancy",
        "Auto Color Constancy: highlights",
    ]


def test_a_raw_file_opens_balanced_upright_and_in_sixteen_bits(gimp3):
    name = "caf\N{LATIN SMALL LETTER E WITH ACUTE} 'x'.DNG"
    raw = dng(gimp3.home / name, still_life(0)[:200], tags={274: ("H", 6)})
    facts = "[image.get_precision().value_nick, layers(image)[0].get_name(), image.get_width()]"
    assert gimp3(f"image = load({name!a})\nexport(image, 'b.tif')\nresult = {facts}") == [
        "u16-non-linear",
        name,
        200,
    ]
    assert (
        np.abs(tifffile.imread(gimp3.home / "b.tif")[..., :3] - truewhite.correct(raw).astype(int)).max() < 40
    )


def test_a_damaged_raw_file_gives_its_cause(gimp3):
    (gimp3.home / "cut.dng").write_bytes((SAMPLES / "astronaut_tungsten.dng").read_bytes()[:50000])
    assert "cut.dng: truncated" in gimp3(
        "assert load('cut.dng') is None\nresult = Gimp.get_pdb().get_last_error()"
    )


def test_several_layers_are_corrected_once_each_or_not_at_all(gimp3):
    original = photo(gimp3)
    code = "group = grouped(image, ['a.tif'])\nassert not balance(image, [group, layers(group)[0]])"
    assert_matches(after(gimp3, code), lab(corrected(original)), original)
    gimp3("image = load('a.tif')\ngroup = grouped(image, ['a.tif'])\nlock(layers(image)[1])")
    assert gimp3("result = balance(image, layers(image)), filters(group)") == [
        "The layer's pixels are locked. Unlock them in the Layers dialog.",
        [],
    ]


def test_the_third_choice_in_the_old_dialog_is_the_chart_and_for_scripts_still_grey_world(gimp2):
    wall_and_card = np.full((192, 192, 3), (0.3, 0.15, 0.1))
    wall_and_card[48:-48, 48:-48] = 0.2
    original = photo(gimp2, linear=wall_and_card)
    for procedure, switches, method in (("dialog", "0, 0, 0", "chart"), ("options", "0", "grey-world")):
        result = after(
            gimp2, f"pdb.plug_in_truewhite_{procedure}(image, layers(image)[0], 2, 1, 0, 0, 0, {switches})"
        )
        assert_matches(result, lab(corrected(original, method=method)), original)
