"""Two lights and faded prints, in real GIMP."""

import numpy as np
import pytest
import tifffile

import truewhite
from benchmarks.real_casts import load
from tests.helpers import decoded, encoded
from tests.hosts.gimp.pictures import after, assert_matches, lab
from tests.repairs import PRINT, TWO_LIGHTS
from truewhite.color.difference import delta_e2000
from truewhite.color.spaces import ADOBE_RGB, SRGB
from truewhite.formats.icc import write_profile

REPAIR = "error = call('plug-in-truewhite-{}', image, layers(image)[0])\nassert not error, error\n"


def prepare(gimp, sample, dtype=np.uint8, space=SRGB, **options):
    """Writes a.tif, and returns what the command line makes of it."""
    pixels = encoded(decoded(load(sample)[::2, ::2]), dtype, space)
    tifffile.imwrite(gimp.home / "a.tif", pixels, iccprofile=write_profile(space))
    (gimp.home / "wanted.tif").write_bytes(truewhite.correct_to_bytes(gimp.home / "a.tif", **options))
    return lab(gimp.home / "wanted.tif")


@pytest.mark.parametrize(("dtype", "space"), [(np.uint8, SRGB), (np.uint16, ADOBE_RGB)])
def test_two_lights_arrive_as_layers_with_a_mask_to_paint_on(gimp, dtype, space):
    wanted = prepare(gimp, TWO_LIGHTS, dtype, space, mixed_light=True)
    assert_matches(after(gimp, REPAIR.format("mixed-light")), wanted, gimp.home / "a.tif")

    gimp("group, original = layers(image)\npaint_mask_black(layers(group)[0])\nexport(image, 'b.tif')")
    bluer = wanted[..., 2] - lab(gimp.home / "b.tif")[..., 2]
    assert bluer[:, -40:].mean() < -8 and abs(bluer[:, :20].mean()) < 4  # all is now corrected for the window


def test_a_faded_print_is_restored_on_a_new_layer_within_the_selection(gimp):
    wanted = prepare(gimp, PRINT, faded=True)
    assert_matches(after(gimp, REPAIR.format("faded")), wanted, gimp.home / "a.tif")

    result = after(gimp, "select(image, 20, 20, 120, 150)\n" + REPAIR.format("faded"))
    changes = delta_e2000(result, lab(gimp.home / "a.tif"))
    assert changes[20:170, 20:140].mean() > 8 and changes[:, 140:].max() < 0.1
