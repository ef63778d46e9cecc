"""The plane of log-chroma, in which a change of light is a shift, and the grid of lights on it.

Across runs from blue to orange, and down from green to magenta. Near white, 0.03 is about a degree.
"""

import numpy as np

from truewhite.color import Array
from truewhite.color.camera_matrices import CameraMatrices
from truewhite.color.xyz import D65
from truewhite.formats.info import PhotoInfo

AXES = np.array([[1, 0, -1], [1, -2, 1]]) / np.sqrt([[2], [6]])
COLUMNS, ROWS = 64, 32
STEP = np.array([0.07, 0.04])
ORIGIN = np.array([-27, -18]) * STEP  # white is a node, so that "no cast" is one of the answers
NODES = ORIGIN + STEP * np.mgrid[:ROWS, :COLUMNS].reshape(2, -1)[::-1].T  # (ROWS x COLUMNS, 2)
ERROR_SPREAD = np.array([0.018, 0.005])  # of an estimate's error, for each degree of its uncertainty

# From XYZ to the mean of thirteen cameras, each scaled to record D65 as (1, 1, 1).
MEAN_CAMERA = np.array([[1.7073, -0.4085, -0.1968], [-0.4940, 1.2274, 0.2224], [-0.1473, 0.2525, 0.8152]])
MEAN_CAMERA /= (MEAN_CAMERA @ D65)[:, None]  # exactly
TYPICAL_DAYLIGHT = np.array([0.5, 1.0, 0.75])  # D65 as a sensor records it
TYPICAL_CAMERA = CameraMatrices((TYPICAL_DAYLIGHT[:, None] * MEAN_CAMERA,))
SUNLIGHT = np.array([0.9568, 1.0, 0.9215])  # D55 in XYZ: the middle of the lights that photos are taken in
_WEAK = 0.04  # of a light's strongest channel; no lamp has one weaker
_USUAL_MIXING = 0.5  # the thirteen are all within this distance of their mean


def to_chroma(rgb: Array) -> Array:
    """Positive colours (..., 3) to (..., 2).

    >>> to_chroma(np.array([0.4, 0.2, 0.2])).round(2).tolist()
    [0.49, 0.28]
    """
    return np.asarray(np.log(rgb) @ AXES.T)


def from_chroma(chroma: Array) -> Array:
    return np.asarray(np.exp(chroma @ AXES))


def bell_around(middle: Array, spread: Array) -> Array:
    """For each node: 1 at the middle, and falling off with the long tails of Student's t."""
    return np.asarray((1 + (((NODES - middle) / spread) ** 2).sum(axis=1) / 4) ** -3)


def to_working_space(info: PhotoInfo) -> Array:
    """The matrix from a file's RGB to the mean camera's, which the models work in.

    A sensor's channels are only scaled, which measures better than the full matrix. They are mixed only if
    they are unlike any usual camera's.
    """
    if info.matrix_is_unknown:
        return np.diag(1 / TYPICAL_DAYLIGHT)
    from_xyz = info.matrices.matrix()
    if not info.is_raw:
        return np.asarray(MEAN_CAMERA @ np.linalg.inv(from_xyz))
    gains = (MEAN_CAMERA @ SUNLIGHT) / (from_xyz @ SUNLIGHT)
    mixing = MEAN_CAMERA @ np.linalg.inv(from_xyz) / gains - np.eye(3)
    share = np.interp(np.linalg.norm(mixing), (_USUAL_MIXING, 1.5 * _USUAL_MIXING), (0, 1))
    return np.asarray((np.eye(3) + share * mixing) * gains)


def clip_to_gamut(light: Array) -> Array:
    """A real light can lie outside a file's range of colours, where no gains would make it white."""
    return np.asarray(np.maximum(light, 0.01 * light.max()))


def xy_to_chroma(xy: Array) -> Array:
    """Lights (..., 2) as the mean camera records them. Those outside its range are squeezed into it."""
    xyz = np.concatenate([xy, 1 - xy.sum(axis=-1, keepdims=True)], axis=-1)
    rgb = xyz @ MEAN_CAMERA.T
    rgb /= rgb.max(axis=-1, keepdims=True)
    return to_chroma(np.maximum(rgb, _WEAK**2 / (2 * _WEAK - np.minimum(rgb, _WEAK))))


def chroma_to_xy(chroma: Array) -> Array:
    """The inverse of `xy_to_chroma`."""
    rgb = from_chroma(chroma)
    rgb /= rgb.max(axis=-1, keepdims=True)
    xyz = np.where(rgb < _WEAK, 2 * _WEAK - _WEAK**2 / rgb, rgb) @ np.linalg.inv(MEAN_CAMERA).T
    return np.asarray(xyz[..., :2] / xyz.sum(axis=-1, keepdims=True))
