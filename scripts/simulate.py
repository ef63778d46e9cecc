"""Photos with a known light, for the samples, the tests and the benchmarks."""

from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np

from truewhite.color import Array
from truewhite.color.adaptation import adaptation_matrix
from truewhite.color.spaces import SRGB
from truewhite.color.spectra import BANDS
from truewhite.color.temperature import temperature_to_xy
from truewhite.color.xyz import D65, xy_to_xyz
from truewhite.formats.raw.dng import DngTag
from truewhite.formats.raw.dng_writer import Tags, write_dng

# From XYZ to the RGB of a typical full-frame camera.
CAMERA = np.array([[0.70, -0.08, -0.10], [-0.44, 1.26, 0.21], [-0.09, 0.20, 0.58]])
RGGB = np.array([[0, 1], [1, 2]])
X_TRANS = np.array(
    [["RGB".index(color) for color in row] for row in "GGRGGB GGBGGR BRGRBG GGBGGR GGRGGB RBGBRG".split()]
)
BLACK, WHITE = 512, 16383
_TILE = 256


def camera_light(temperature: float, tint: float = 0) -> Array:
    light = CAMERA @ xy_to_xyz(temperature_to_xy(temperature, tint))
    return np.asarray(light / light[1])


def on_sensor(scene: Array, light: Array) -> Array:
    """What the camera records of a scene (..., 3), given in linear sRGB, under a light in its own RGB."""
    to_camera = CAMERA @ SRGB.to_xyz()
    return np.asarray(scene @ (to_camera * (light / to_camera.sum(axis=1))[:, None]).T.astype(scene.dtype))


def with_cast(scene: Array, temperature: float, tint: float = 0) -> Array:
    """A scene in linear sRGB as it looks when a light of this colour is taken for D65."""
    cast = adaptation_matrix(D65, xy_to_xyz(temperature_to_xy(temperature, tint)))
    return np.asarray(scene @ (SRGB.from_xyz() @ cast @ SRGB.to_xyz()).T.astype(scene.dtype))


def camera_jpeg(scene: Array, contrast: float, quality: int = 90) -> Array:
    """The pixels of a camera's JPEG of a scene in linear sRGB. Each channel gets an S-curve by itself."""
    steep = (scene.clip(0) / 0.18) ** contrast
    toned = np.minimum(1.15 * steep / (steep + 5), 1)
    coded = imagecodecs.jpeg8_encode(np.rint(SRGB.curve.encode(toned) * 255).astype(np.uint8), quality)
    return np.asarray(imagecodecs.jpeg8_decode(coded))


def chart_picture(colors: Array) -> Array:
    """24 colours (24, 3) as a ColorChecker on a dark table. The first's middle is at row 147, column 177."""
    patches = colors.reshape(4, 1, 6, 1, 3).repeat(60, 1).repeat(60, 3)
    framed = np.pad(patches, [(0, 0), (7, 7), (0, 0), (7, 7), (0, 0)]).reshape(296, 444, 3)
    chart = np.pad(framed, [(20, 20), (20, 20), (0, 0)]).clip(0.005)
    return np.pad(chart, [(90, 90), (120, 120), (0, 0)], constant_values=0.1)


def dyed(amounts: Array) -> Array:
    """The spectra of prints with these amounts (n, 3) of yellow, magenta and cyan dye."""
    dyes = np.exp(-(((BANDS - np.array([[440], [540], [650]])) / 55) ** 2))
    return np.asarray(0.9 * np.exp(-amounts @ dyes))


def mosaic(colors: Array, pattern: Array = RGGB) -> Array:
    rows, columns = np.ogrid[: colors.shape[0], : colors.shape[1]]
    return np.asarray(colors[rows, columns, pattern[rows % len(pattern), columns % pattern.shape[1]]])


def digitize(values: Array) -> Array:
    return np.asarray(np.rint(np.clip(BLACK + values * (WHITE - BLACK), 0, WHITE)), dtype=np.uint16)


def save_dng(
    path: Path,
    data: Array,
    pattern: Array | None = RGGB,
    tags: Tags | None = None,
    compress: bool = False,
    **options: Any,
) -> Path:
    """A DNG of the simulated camera, set to daylight. `compress` gives tiles of lossless JPEG."""
    camera: Tags = {
        DngTag.BLACK: ("H", BLACK),
        DngTag.WHITE: ("H", WHITE),
        DngTag.COLOR_MATRIX: ("2i", CAMERA),
        DngTag.ILLUMINANT: ("H", 21),
        DngTag.AS_SHOT_NEUTRAL: ("2I", camera_light(5500, 10)),
    }
    stored: Any = data
    if compress:
        padded = np.pad(data, [(0, -size % _TILE) for size in data.shape], mode="wrap")
        tiles = (
            padded[y : y + _TILE, x : x + _TILE]
            for y in range(0, len(data), _TILE)
            for x in range(0, data.shape[1], _TILE)
        )
        stored = (
            imagecodecs.jpeg8_encode(np.ascontiguousarray(t), lossless=True, predictor=1, bitspersample=16)
            for t in tiles
        )
        options |= {
            "shape": data.shape,
            "dtype": data.dtype,
            "tile": (_TILE, _TILE),
            "compression": "jpeg",
            "bitspersample": 16,
        }
    write_dng(path, stored, pattern, {**camera, **(tags or {})}, **options)
    return path
