"""The small upright picture of a RAW file, in which `auto` sees what the photo shows."""

from dataclasses import replace

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.estimation.chroma import MEAN_CAMERA, SUNLIGHT, to_working_space
from truewhite.estimation.sample import THUMBNAIL, Grid, Sample
from truewhite.estimation.sampling import sample_photo
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.reading import Photo

_SUNLIGHT = MEAN_CAMERA @ SUNLIGHT
_TO_SRGB = np.linalg.inv(MEAN_CAMERA @ SRGB.to_xyz())
_HIGHLIGHTS, _MIDDLE = 0.75, 0.2  # the highest linear levels for the 97th percentile and the median


def sample_with_thumbnail(photo: Photo) -> Sample:
    sample = sample_photo(photo)
    if not isinstance(photo, Raw):
        return sample
    grid = Grid(THUMBNAIL, THUMBNAIL, block=2 if photo.pattern is None else 4)  # four values of each colour
    return replace(sample, thumbnail=thumbnail_of(sample_photo(photo, grid=grid)))


def thumbnail_of(sample: Sample) -> Array:
    """(THUMBNAIL, THUMBNAIL, 4): colours in the working space, exposed as usual, and which are usable."""
    if sample.thumbnail is not None:
        return sample.thumbnail
    rgb = cv2.transform(sample.rgb.astype(np.float32), to_working_space(sample.info))
    planes = cv2.resize(np.dstack([rgb, sample.usable]), (THUMBNAIL, THUMBNAIL))
    rgb, usable = planes[..., :3], planes[..., 3]
    middle, highlights = np.percentile(rgb[::3, ::3].mean(axis=2), (50, 97))
    rgb = rgb / np.float32(max(highlights / _HIGHLIGHTS, middle / _MIDDLE, 1e-9))
    return np.dstack([rgb.clip(0, 1e3), usable > 0.99])


def developed_for_daylight(thumbnail: Array) -> Array:
    """In encoded sRGB, from 0 to 1."""
    return SRGB.curve.encode(developed_for(_SUNLIGHT, thumbnail))


def developed_for(light: Array, thumbnail: Array) -> Array:
    """In linear sRGB, from 0 to 1. The light is in the working space."""
    balanced = cv2.transform(thumbnail[..., :3], np.diag(1 / light))
    # The green channel is the first to clip, which would turn blown highlights pink.
    ceiling = np.maximum(thumbnail[..., 3:], min(balanced[..., 1].max(), 1))
    return cv2.transform(np.minimum(balanced, ceiling), _TO_SRGB).clip(0, 1)
