"""The fastest peer for pictures: libvips applies a fixed matrix in linear light, and estimates nothing.

python vips_matrix.py FOLDER FILE...
"""

import sys
from pathlib import Path

import pyvips

MATRIX = [[0.82, 0.05, 0.01], [0.0, 1.02, 0.01], [0.01, 0.04, 1.35]]


def _is_subsampled(picture: pyvips.Image) -> bool:
    return bool(picture.get("jpeg-chroma-subsample") != "4:4:4")


for name in sys.argv[2:]:
    picture = pyvips.Image.new_from_file(name, access="sequential")
    balanced = picture.colourspace("scrgb").recomb(MATRIX).colourspace(picture.interpretation)
    options = (
        {"Q": 92, "subsample_mode": "on" if _is_subsampled(picture) else "off"}
        if name.endswith(".jpg")
        else {}
    )
    balanced.write_to_file(Path(sys.argv[1], Path(name).name), **options)
