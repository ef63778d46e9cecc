"""A scene under another lamp."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.color.adaptation import BRADFORD, adaptation_matrix
from truewhite.color.grid import interpolator, nodes_of
from truewhite.color.spaces import RgbSpace
from truewhite.color.spectra import Curves, observer, responses
from truewhite.color.tone import tone
from truewhite.color.xyz import D65
from truewhite.correction.tiles import encode_by_table, encoding_table, linear_values, map_pixels
from truewhite.errors import TruewhiteError
from truewhite.formats import icc
from truewhite.formats.source import Source
from truewhite.spectra.model import daylight
from truewhite.spectra.scene import Scene
from truewhite.storage.converted import PICTURE_SUFFIXES as PICTURE_SUFFIXES
from truewhite.storage.converted import bits_for, write_converted

_NODES = 21


def relighting(scene: Scene, light: Curves, adapts: bool, to_rgb: Array) -> Callable[[Array], Array]:
    """A function from the scene's linear colours (height, width, 3) to their colours under `light`.

    `to_rgb` turns XYZ into the result's RGB. A matrix does most of the work, and a table adds what the
    spectra change. In this way, a colour that no real surface can have is not clipped.
    """
    to_xyz = responses(observer(), light)
    white = to_xyz.sum(axis=1)
    if not np.isfinite(white).all() or (adapts and (BRADFORD @ white).min() < 0.01):
        raise TruewhiteError("the light's colour is too strong to be made white; --no-adapt keeps its colour")
    # Without adaptation, the picture is darkened until the lamp's white fits.
    to_rgb = to_rgb @ adaptation_matrix(white, D65) if adapts else to_rgb / (to_rgb @ white).max()
    bradford_only = to_rgb @ adaptation_matrix(D65, white)

    colors = nodes_of(_NODES) ** 2
    spectra = scene.unclipped_spectra(colors)
    if scene.model.input.takes == "colour":
        matrix = bradford_only @ scene.picture.encoding.to_xyz
        added = spectra @ (to_rgb @ to_xyz - bradford_only @ daylight()).T
    else:
        pairs = scene.model.pairs
        matrix = np.linalg.lstsq(pairs.rgb, pairs.spectra @ (to_rgb @ to_xyz).T)[0].T
        known = colors if pairs.responses is None else spectra @ pairs.responses.T
        added = spectra @ (to_rgb @ to_xyz).T - known @ matrix.T
    table = interpolator(added)

    def relit(linear: Array) -> Array:
        within = np.maximum(linear, 0)
        if within.max() <= 1:
            return cv2.add(cv2.transform(linear, matrix), table(np.sqrt(within, out=within)))
        red, green, blue = cv2.split(within)
        excess = cv2.merge([np.maximum(cv2.max(cv2.max(red, green), blue), 1)] * 3)
        return cv2.add(cv2.transform(linear, matrix), excess * table(np.sqrt(within / excess)))

    return relit


def relit_picture(
    scene: Scene, light: Curves, adapts: bool, space: RgbSpace, bits: int, threads: int
) -> Array:
    """The upright pixels. A RAW file's highlights roll off as they do in `correct`."""
    dtype, headroom = np.dtype(f"u{bits // 8}"), max(scene.headroom, 1)
    relit = relighting(scene, light, adapts, space.from_xyz())
    table = encoding_table(lambda linear: space.curve.encode(tone(linear, headroom)), 2**bits - 1, dtype)

    def step(tile: Array) -> Array:
        colors = relit(linear_values(scene.picture, tile))
        return encode_by_table(colors / np.float32(headroom) if headroom > 1 else colors, table)

    return map_pixels(scene.picture, step, dtype, threads)


def write_relit(
    scene: Scene, light: Curves, adapts: bool, space: RgbSpace, source: Source, output: Path, overwrite: bool
) -> list[str]:
    """Write the relit picture with the metadata of `source`, and return any notes for the user."""
    pixels = relit_picture(scene, light, adapts, space, bits_for(output), source.threads)
    return write_converted(source, pixels, icc.write_profile(space), output, overwrite)
