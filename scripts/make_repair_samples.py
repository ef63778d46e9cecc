"""Write sample_repairs/, and the pictures of its two guides: python -m scripts.make_repair_samples"""

import numpy as np
import skimage.data
from PIL import Image, ImageDraw

import truewhite
from benchmarks.casts import in_8_bits
from benchmarks.faded import as_gimp_would
from scripts.make_guide_pictures import ROOT, save_sheet, tile
from scripts.simulate import with_cast
from scripts.simulate_fading import faded
from truewhite.color import Array
from truewhite.color.spaces import SRGB

TWO_LIGHTS, PRINT = ROOT / "sample_repairs/two_lights.jpg", ROOT / "sample_repairs/print.jpg"
GREYS = (112, 20, 16, 16), (480, 20, 16, 16)  # the backdrop, on each side of her


def under_two_lights(photo: Array) -> Array:
    """A window on the left, and a lamp on the right."""
    linear = 0.85 * SRGB.curve.decode(photo / 255)
    share = 1 / (1 + np.exp(-np.linspace(-4, 5, photo.shape[1])))[:, None]
    window, lamp = with_cast(linear, 11000, 10), with_cast(linear, 3500, 5)
    return in_8_bits(SRGB.curve.encode((window + share * (lamp - window)).clip(0, 1)))


def as_print(photo: Array) -> Array:
    return np.pad(photo, [(24, 24), (24, 24), (0, 0)], constant_values=255)


def main() -> None:
    astronaut = skimage.data.astronaut()[:342]
    Image.fromarray(under_two_lights(astronaut)).save(TWO_LIGHTS, quality=92)
    Image.fromarray(faded(as_print(astronaut), "red", 0.8)).save(PRINT, quality=92)

    clicked = Image.fromarray(truewhite.correct(TWO_LIGHTS, grey=GREYS[0], second_grey=GREYS[1]))
    for x, y, width, height in GREYS:
        ImageDraw.Draw(clicked).rectangle((x, y, x + width, y + height), outline="blue", width=3)
    one, two = truewhite.correct(TWO_LIGHTS), truewhite.correct(TWO_LIGHTS, mixed_light=True)
    save_sheet(
        "mixed-light.jpg",
        [
            [
                tile(one, "One white balance"),
                tile(two, "--mixed-light"),
                tile(np.asarray(clicked), "--grey twice"),
            ]
        ],
    )

    rows = []
    for scan in (np.asarray(Image.open(PRINT)), faded(skimage.data.chelsea(), "yellow", 0.8)):
        versions = {
            "The scan": scan,
            "GIMP's Auto White Balance": as_gimp_would(scan),
            "--faded": truewhite.correct(scan, faded=True),
        }
        rows.append([tile(pixels, label) for label, pixels in versions.items()])
    save_sheet("faded.jpg", rows)


if __name__ == "__main__":
    main()
