"""Rendered pictures whose corrections have a mixing, and how near darktable comes to `apply` with them."""

from dataclasses import replace

import cv2
import numpy as np
import skimage.data
from PIL import Image

import truewhite
from tests.helpers import encoded
from truewhite import Mixing, Result
from truewhite.color.difference import delta_e2000
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D65, xyz_to_lab
from truewhite.editors.darktable.sidecar import Writer

BLOWN = np.s_[:20, :20]
LAMP = (2.2, 1, 0.3), Mixing.of(1.2, -0.25, 0.1, -0.1, 1.25, -0.1, 0.05, -0.3, 1.3, 0, 0, 0)
WATER = (0.1, 1, 0.7), Mixing.of(1.5, 0.3, -0.1, -0.2, 2.0, -0.1, 0.1, -0.3, 1.9, 0.005, 0.12, 0.05)
LIGHT_ALONE = (0.7, 1, 1.6), Mixing()


def picture_with(path, cast):
    """Saves a photo with this light and veil, and a blown corner. Returns its correction."""
    light, mixing = cast
    photo = cv2.resize(SRGB.curve.decode(skimage.data.astronaut() / 255), (160, 120))
    colors = 0.5 * photo * light + mixing.veil
    colors[BLOWN] = 1
    Image.fromarray(encoded(colors)).save(path)
    return correction_of(path, cast)


def correction_of(path, cast):
    return replace(truewhite.find_correction(path, temperature=5000).with_light(cast[0]), mixing=cast[1])


def write_sidecar(path, correction, overwrite=False):
    return Writer(overwrite=overwrite)(Result(path, "estimated", correction=correction))


def lab_of(picture):
    linear = picture.encoding.decode(picture.normalised(picture.pixels)[0][..., :3])
    return xyz_to_lab(linear @ picture.encoding.to_xyz.T, D65)


def difference(rendering, path, correction):
    """Each pixel's CIEDE2000 between darktable's rendering of a picture and what `apply` gives."""
    picture = truewhite.read(path)
    expected = replace(picture, pixels=truewhite.apply(path, correction))
    return delta_e2000(lab_of(truewhite.read(rendering)), lab_of(expected))
