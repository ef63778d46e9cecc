"""The device values of a ColorChecker's 24 patches in a photo or a scan."""

from dataclasses import replace

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.errors import TruewhiteError
from truewhite.estimation.sampling import overview
from truewhite.formats.picture import UNTAGGED_FLOAT, Picture
from truewhite.formats.raw.sensor import Raw

_SIDES = (900, 2000, 450)
_WORST_MATCH = 0.05  # by OpenCV's measure; whole charts have a fifth of this


def patches_in(photo: Raw | Picture) -> tuple[Array, Array]:
    """Their values (24, 3), row by row from dark skin, and which of them are clipped."""
    if isinstance(photo, Picture):
        if photo.encoding.is_lab:
            raise TruewhiteError("a Lab picture holds no device values")
        # Floats that are straight lines of the stored values leave those as they are.
        photo = replace(photo, encoding=UNTAGGED_FLOAT)
    elif photo.to_rgb.shape != (3, 3):
        raise TruewhiteError("a sensor of four colours cannot have an RGB profile")
    for side in _SIDES:
        small = overview(photo, side, block=4)
        if (corners := _find(small.rgb, is_linear=isinstance(photo, Raw))) is not None:
            break
    else:
        raise TruewhiteError("found no whole ColorChecker of 24 patches in it")
    values, clipped = [], []
    for corner in corners:
        middle, inside = corner.mean(axis=0), np.zeros(small.usable.shape, np.uint8)
        cv2.fillConvexPoly(inside, np.rint(middle + 0.7 * (corner - middle)).astype(np.int32), 1)
        values.append(np.median(small.rgb[inside > 0], axis=0))
        clipped.append(small.usable[inside > 0].mean() < 0.5 and values[-1].max() > 0.5)
    return np.array(values), np.array(clipped)


def _find(rgb: Array, is_linear: bool) -> Array | None:
    """The corners (24, 4, 2) of the patches. The detector wants a picture that looks natural."""
    rgb = np.maximum(rgb, 0)
    for is_balanced in (True, False):
        scaled = rgb / (np.median(rgb, axis=(0, 1)) + 1e-6) if is_balanced else rgb
        scaled = np.minimum(scaled / (np.percentile(scaled, 99.5) + 1e-9), 1)
        for shown in [SRGB.curve.encode(scaled)] if is_linear else [scaled, SRGB.curve.encode(scaled)]:
            detector = cv2.mcc.CCheckerDetector.create()
            detector.setColorChartType(cv2.mcc.MCC24)
            if detector.process(np.ascontiguousarray(255 * shown[..., ::-1], dtype=np.uint8)):
                chart = detector.getBestColorChecker()
                corners = np.reshape(chart.getColorCharts(), (24, 4, 2))
                if (
                    chart.getCost() < _WORST_MATCH
                    and corners.min() >= 0
                    and (corners < rgb.shape[1::-1]).all()
                ):
                    return corners
    return None
