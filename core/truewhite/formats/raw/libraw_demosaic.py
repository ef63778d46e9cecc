"""LibRaw's demosaicing, for the colour filter patterns that we have no method of our own for."""

import io

import cv2
import numpy as np
import rawpy

from truewhite.color import Array
from truewhite.formats.raw.dng import DngTag
from truewhite.formats.raw.dng_writer import write_dng
from truewhite.formats.raw.libraw import UNTOUCHED

_X_TRANS_SMALLEST = 512  # LibRaw refuses less


def through_libraw(block: Array, pattern: Array, algorithm: str) -> Array:
    """Demosaic values from 0 to 1 with one of LibRaw's algorithms, by handing them over as a DNG."""
    stored = cv2.addWeighted(block, 65535, block, 0, 0, dtype=cv2.CV_16U)
    smallest = _X_TRANS_SMALLEST if pattern.shape == (6, 6) else 0
    stored = np.pad(stored, [(0, max(0, smallest - size)) for size in block.shape])
    file = io.BytesIO()
    write_dng(file, stored, pattern, {DngTag.WHITE: ("H", 65535)})
    file.seek(0)
    with rawpy.imread(file) as handle:
        colors = handle.postprocess(**UNTOUCHED, demosaic_algorithm=rawpy.DemosaicAlgorithm[algorithm])
        return np.asarray(colors[: len(block), : block.shape[1]] * np.float32(1 / 65535))
