"""Pictures to give GIMP, and the colours of those that it gives back."""

import numpy as np
import skimage.data
import tifffile

from scripts.simulate import with_cast
from tests.helpers import encoded
from truewhite.color.difference import delta_e2000
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D65, xyz_to_lab
from truewhite.formats.icc import write_profile
from truewhite.formats.reading import opened, read_photo

PHOTO = SRGB.curve.decode(skimage.data.astronaut() / 255)
CLICK = "error = balance(image)\nassert not error, error"
CASTS = {  # a light, and a mixing's matrix and veil
    "mild": ((1.3, 1, 0.6), (1.1, -0.08, 0.05, -0.04, 1.13, -0.02, 0.03, -0.1, 1.14, 0, 0, 0)),
    "darkening": ((1.2, 1, 0.85), (0.95, -0.1, 0.03, 0.02, 0.9, -0.04, 0, 0.08, 0.8, 0, 0, 0)),
    "sodium": ((3.5, 1, 0.035), (1.2, -0.3, 0.05, 0.15, 0.9, -0.1, -0.2, 0.5, 0.65, 0, 0, 0)),
    "stage": ((4, 1, 9), (0.8, 0.3, -0.1, -0.15, 1.0, 0.15, 0.1, -0.3, 1.2, 0, 0, 0)),
    "under water": ((0.1, 1, 0.7), (1.5, 0.4, -0.1, -0.2, 2.1, -0.1, 0.1, -0.3, 2.0, 0.005, 0.12, 0.05)),
}


def photo(
    gimp, dtype=np.uint8, space=SRGB, kelvin=4000, linear=PHOTO, alpha=None, name="a.tif", profile=None
):
    """With a cast, and a blown corner."""
    cast = np.clip(with_cast(linear, kelvin), 0, 1)
    cast[-24:, -24:] = 1
    pixels = encoded(cast, np.uint16 if dtype == np.float32 else dtype, space)
    pixels = pixels if alpha is None else np.dstack([pixels, alpha.astype(pixels.dtype)])
    pixels = (pixels / 65535).astype(dtype) if dtype == np.float32 else pixels
    extra = {} if alpha is None else {"extrasamples": ["unassalpha"]}
    tifffile.imwrite(
        gimp.home / name, pixels, photometric="rgb", iccprofile=profile or write_profile(space), **extra
    )
    return gimp.home / name


def lab(path):
    with opened(path) as source:
        picture = read_photo(source)
        values = np.clip(picture.normalised(picture.pixels)[0], 0, 1)
    return xyz_to_lab(picture.encoding.decode(values) @ picture.encoding.to_xyz.T, D65)


def after(gimp, code, name="a.tif"):
    gimp(f"image = load('{name}')\n{code}\nexport(image, 'b.tif')")
    return lab(gimp.home / "b.tif")


def assert_matches(result, expected, original):
    assert delta_e2000(lab(original), expected).mean() > 3
    assert delta_e2000(result, expected).mean() < 0.5
