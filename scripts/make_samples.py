"""Write sample_images/ from photos that scikit-image ships: python -m scripts.make_samples"""

from pathlib import Path

import numpy as np
import skimage.data
import tifffile
from PIL import Image

import truewhite
from scripts.simulate import camera_light, digitize, mosaic, on_sensor, save_dng, with_cast
from truewhite.color import Array
from truewhite.color.spaces import ADOBE_RGB, SRGB, RgbSpace
from truewhite.formats.icc import write_profile

FOLDER = Path(__file__).parents[1] / "sample_images"
CUP = (290, 28, 30, 8)  # the white rim in the coffee photo
LIGHTS = {  # kelvin and tint
    "astronaut_tungsten.dng": (2900, 0),
    "astronaut_fluorescent.jpg": (4300, 35),
    "coffee_shade.tif": (12000, 10),
}


def scene(photo: Array) -> Array:
    return SRGB.curve.decode(photo / 255)


def rendered(photo: Array, name: str, space: RgbSpace) -> Array:
    linear = with_cast(0.8 * scene(photo), *LIGHTS[name]) @ (space.from_xyz() @ SRGB.to_xyz()).T
    return space.curve.encode(np.clip(linear, 0, 1))


def main() -> None:
    raw, jpeg, tiff = LIGHTS
    sensor = on_sensor(0.6 * scene(skimage.data.astronaut()), camera_light(*LIGHTS[raw]))
    save_dng(FOLDER / raw, digitize(mosaic(sensor)), compress=True)

    pixels = np.rint(255 * rendered(skimage.data.astronaut(), jpeg, SRGB)).astype(np.uint8)
    Image.fromarray(pixels).save(FOLDER / jpeg, quality=92, icc_profile=write_profile(SRGB))

    coffee = truewhite.correct(skimage.data.coffee(), grey=CUP)  # it was published with a warm cast
    deep = np.rint(65535 * rendered(coffee, tiff, ADOBE_RGB)).astype(np.uint16)
    tifffile.imwrite(
        FOLDER / tiff,
        deep,
        compression="zlib",
        predictor=True,
        iccprofile=write_profile(ADOBE_RGB),
        metadata=None,
    )


if __name__ == "__main__":
    main()
