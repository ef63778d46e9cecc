"""Which pixels a run reads, and what it leaves of earlier work, in real GIMP without a window."""

from functools import cache

import numpy as np
import pytest
import tifffile

from scripts.simulate import with_cast
from tests.helpers import corrected, scene
from tests.hosts.gimp.pictures import after, photo
from truewhite.color.difference import delta_e2000
from truewhite.color.spaces import LINEAR_REC2020
from truewhite.formats.icc import write_profile

RUN = "assert not balance(image, layer, method='grey-world')"
HALF_RUN = "assert not balance(image, layer, method='grey-world', strength=0.5)"
LAYER = "layer = layers(image)[0]"
LEFT = "deselect(image)\nselect(image, 0, 0, 128, 96)"
RIGHT = "deselect(image)\nselect(image, 128, 0, 128, 96)"
FIRST = ["Auto Color Constancy", "Auto Color Constancy: highlights", "Auto Color Constancy: whites"]

# The layer is the lower of two namesakes, in a group within a group. The upper one has another light.
NESTED = """
image = load('other.tif')
outer = grouped(image, ['other.tif'])
inner = grouped(image, ['a.tif', 'other.tif'], outer)
decoy, layer = layers(inner)
"""
FIND = "outer = layers(image)[0]\ninner = layers(outer)[0]\ndecoy, layer = layers(inner)"
COPY = f"image = duplicate(image)\n{FIND}"
FAINT = """
{0}.set_opacity(20)
{0}.set_mode(Gimp.LayerMode.MULTIPLY)
{0}.add_mask({0}.create_mask(Gimp.AddMaskType.BLACK))
"""
RELOAD = "export(image, 'a.xcf')\nimage = load('a.xcf')"


def lines(*code):
    return "\n".join(code)


def chroma(colors, y=8, x=8):
    """Of the grey patch of a scene."""
    return np.hypot(*colors[y, x, 1:])


def two_lights(gimp):
    halves = [tifffile.imread(photo(gimp, np.uint16, linear=scene(), kelvin=k)) for k in (4000, 12000)]
    tifffile.imwrite(gimp.home / "a.tif", np.hstack(halves))


@pytest.fixture(scope="module")
def mixer_of(gimp3):
    """The correction of the nested layer, which has a filter of the user's, after some code has run."""
    photo(gimp3, linear=scene(), kelvin=6500, name="plain.tif")
    photo(gimp3, linear=scene(seed=1), kelvin=15000, name="other.tif")

    @cache
    def mixer(code):
        setting = NESTED.replace("a.tif", "plain.tif") + "add_filter(layer)"
        own = "[each for each in layer.get_filters() if each.get_name() == 'Auto Color Constancy']"
        return gimp3(lines(setting, code, RUN, f"result = sum(map(gains, {own}), [])"))

    return mixer


@pytest.mark.parametrize(
    "code",
    [
        COPY,
        lines(COPY, COPY, RELOAD, FIND),
        lines(RUN, COPY),
        lines("layer.set_name('same')", "decoy.set_name('same')", "inner.set_name('same #1')", COPY),
        lines("layer.set_offsets(-50, 70)", "layer.set_lock_position(True)"),
        lines(FAINT.format("layer"), "layer.set_visible(False)", "inner.set_visible(False)"),
        lines("add_filter(inner, rr_gain=0.5)", "add_filter(layer, rr_gain=0.5).set_visible(False)"),
        "add_filter(layer, 'gegl:dropshadow', opacity=0.0, x=-30.0, y=-20.0)",  # it grows
    ],
)
def test_a_layer_is_read_through_its_own_filters_wherever_it_lies(mixer_of, code):
    expected = mixer_of("")
    assert expected[8] > 1.4
    assert mixer_of(code) == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(
    "code",
    [
        lines(COPY, "layer.set_offsets(-50, 70)", "decoy.set_offsets(-50, 70)"),
        lines(FAINT.format("inner"), "inner.set_visible(False)", "outer.set_visible(False)"),
        "inner.set_mode(Gimp.LayerMode.PASS_THROUGH)",
    ],
)
@pytest.mark.parametrize("own_filter", ["", "add_filter(inner, rr_gain=1.0)"], ids=["bare", "filtered"])
def test_a_group_is_read_as_its_members_show(mixer_of, code, own_filter):
    found = mixer_of(lines("decoy.set_visible(False)", own_filter, code, "layer = inner"))
    assert found == pytest.approx(mixer_of(""), abs=0.002)


def test_a_selection_does_not_crop_the_filter_of_a_groups_member(gimp3):
    """Blue goes past white only outside the selection, and only through the user's filter."""
    linear = scene()
    linear[60:, :, 2] = 0.9
    photo(gimp3, np.float32, linear=linear, kelvin=6500)
    code = "layer = layers(grouped(image, ['a.tif']))[0]\nadd_filter(layer, bb_gain=1.5)"
    run = "select(image, 0, 0, 16, 16)\nassert not balance(image, layer, grey=True)"
    names = gimp3(lines("image = load('a.tif')", code, run, "result = filters(layer)"))
    assert names == ["Mine", "Auto Color Constancy"]


def test_a_nested_layer_of_a_duplicate_is_corrected(gimp):
    photo(gimp, linear=scene())
    photo(gimp, linear=scene(seed=1), kelvin=15000, name="other.tif")
    moved = "decoy.set_offsets(64, 0)"
    assert chroma(after(gimp, lines(NESTED, COPY, COPY, moved, RUN))) < 1.5


def test_runs_on_two_selections_both_stay(gimp):
    two_lights(gimp)
    result = after(gimp, lines(LAYER, LEFT, RUN, RIGHT, RUN, "deselect(image)"))
    assert chroma(result) < 1.5 and chroma(result, x=136) < 1.5


def test_a_run_on_a_selection_adds_to_one_on_the_whole_layer(gimp):
    two_lights(gimp)
    whole = after(gimp, lines(LAYER, RUN))
    result = after(gimp, lines(LAYER, RUN, RIGHT, RUN, "deselect(image)"))
    assert delta_e2000(result, whole)[:, :128].max() < 0.01
    assert chroma(whole, x=136) > 5 and chroma(result, x=136) < 1.5


def test_a_run_replaces_only_that_on_the_same_selection_in_a_saved_copy(gimp3):
    two_lights(gimp3)
    expected = after(gimp3, lines(LAYER, LEFT, HALF_RUN, RIGHT, RUN))
    result = after(gimp3, lines(LAYER, LEFT, RUN, RIGHT, RUN, RELOAD, LAYER, LEFT, HALF_RUN))
    assert chroma(result) > 5 and chroma(result, x=136) < 1.5
    assert delta_e2000(result, expected).max() < 0.05


@pytest.mark.parametrize(
    "first",
    [
        lines("Gimp.Selection.all(image)", RUN),
        "select(image, 0, 0, 16, 16)\nassert not balance(image, grey=True)",
        lines(RUN, "image.crop(100, 90, 0, 0)", "layer = layer.copy()\nimage.insert_layer(layer, None, 0)"),
    ],
)
def test_any_run_on_the_whole_layer_gives_way_to_the_next(gimp3, first):
    photo(gimp3, linear=scene())
    assert chroma(after(gimp3, lines(LAYER, first, "deselect(image)", HALF_RUN))) > 5
    assert set(gimp3("result = filters(layer)")) <= set(FIRST)


@pytest.mark.parametrize(
    "change",
    [
        "mixer.set_visible(False)",
        "mixer.set_opacity(0.5)\nmixer.update()",
        "mixer.set_blend_mode(Gimp.LayerMode.LCH_COLOR)\nmixer.update()",
        "mixer.get_config().set_property('rr-gain', 1.1)\nmixer.update()",
        "layer.get_filters()[0].delete()",
        "[layer.detach_parasite(name) for name in layer.get_parasite_list()]",  # as 0.4.0 left its runs
    ],
)
def test_a_run_that_the_user_has_changed_stays(gimp3, change):
    photo(gimp3, linear=scene())
    changed = lines("mixer = layer.get_filters()[-1]", change, "kept = layer.get_filters()")
    assert chroma(after(gimp3, lines(LAYER, RUN, changed, RUN))) < 1.5
    assert gimp3("result = layer.get_filters()[-len(kept):] == kept")
    assert gimp3("result = filters(layer)[len(kept):]")[:2] == [
        "Auto Color Constancy 2",
        "Auto Color Constancy 2: highlights",
    ]


def test_a_filter_of_the_users_above_an_earlier_run_stays_and_is_seen(gimp3):
    photo(gimp3, linear=scene(), kelvin=5000)
    assert chroma(after(gimp3, lines(LAYER, RUN, "add_filter(layer, bb_gain=0.8)", RUN))) < 1.5
    assert gimp3("result = filters(layer)") == ["Mine", *FIRST[:2]]


def test_a_selection_on_either_side_of_the_layer_is_outside_it(gimp):
    two_lights(gimp)
    code = "layer.resize(100, 96, -70, 0)\nselect(image, 0, 0, 9, 96)\nselect(image, 240, 0, 9, 96)"
    error = gimp(lines("image = load('a.tif')", LAYER, code, "result = balance(image, grey=True)"))
    assert error and "outside the layer" in error + gimp.log[-300:]


def streaked(gimp, name, columns=np.s_[:], has_streak=True):
    """A float picture whose grey patch is nearly white, with one row past white far from it."""
    linear = with_cast(scene(), 4000)
    linear[:16, :16] *= 0.995 / linear[0, 0].max()
    linear[77, 100:] = 3 if has_streak else 0.3
    alpha = np.zeros(linear.shape[:2])
    alpha[:, columns] = 1
    pixels = np.dstack([linear, alpha]).astype(np.float32)
    tags = {"iccprofile": write_profile(LINEAR_REC2020), "extrasamples": ["unassalpha"]}
    tifffile.imwrite(gimp.home / name, pixels, photometric="rgb", **tags)
    return gimp.home / name


@pytest.mark.parametrize("options", ["grey=True", "method='grey-world'"])
def test_a_streak_past_white_outside_the_selection_counts(gimp, options):
    expected = tifffile.imread(corrected(streaked(gimp, "a.tif"), grey=(0, 0, 16, 16)))
    after(gimp, f"select(image, 0, 0, 16, 16)\nassert not balance(image, {options})")
    assert tifffile.imread(gimp.home / "b.tif")[8, 8] == pytest.approx(expected[8, 8], rel=0.01)


def test_a_streak_past_white_in_one_member_counts_for_the_group(gimp):
    expected = tifffile.imread(corrected(streaked(gimp, "a.tif"), method="grey-world"))
    streaked(gimp, "left.tif", np.s_[:64], has_streak=False), streaked(gimp, "right.tif", np.s_[64:])
    after(gimp, lines("layer = grouped(image, ['left.tif', 'right.tif'])", RUN))
    assert tifffile.imread(gimp.home / "b.tif")[8, 8] == pytest.approx(expected[8, 8], rel=0.01)
