"""The small upright picture of a RAW file, in which `auto` sees what the photo shows."""

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.estimation.chroma import MEAN_CAMERA, to_working_space
from truewhite.estimation.sample import THUMBNAIL, Grid, Sample

THUMBNAIL_GRID = Grid(THUMBNAIL, THUMBNAIL, block=4)
_TO_SRGB = np.linalg.inv(MEAN_CAMERA @ SRGB.to_xyz())
_HIGHLIGHTS, _MIDDLE = 0.75, 0.2  # the highest linear levels for the 97th percentile and the median


def linear_thumbnail(sample: Sample) -> Array:
    """(THUMBNAIL, THUMBNAIL, 3) in the working space, exposed as a camera would."""
    rgb = cv2.transform(sample.rgb.astype(np.float32), to_working_space(sample.info))
    how = cv2.INTER_AREA if max(rgb.shape) > THUMBNAIL else cv2.INTER_LINEAR
    rgb = cv2.resize(rgb, (THUMBNAIL, THUMBNAIL), interpolation=how).clip(min=0)
    middle, highlights = np.percentile(rgb[::3, ::3].mean(axis=2), (50, 97))
    return np.asarray(rgb / np.float32(max(highlights / _HIGHLIGHTS, middle / _MIDDLE, 1e-9)))


def developed(thumbnail: Array, light: Array) -> Array:
    """A linear thumbnail as encoded sRGB from 0 to 1, with this light of the working space made white."""
    balanced = cv2.transform(thumbnail, np.diag(light.mean() / light)).clip(max=1)
    return SRGB.curve.encode(cv2.transform(balanced, _TO_SRGB).clip(0, 1))
