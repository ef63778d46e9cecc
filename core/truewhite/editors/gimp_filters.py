"""A rendered picture's correction as GIMP 3's own filters.

They use no masks, which would not follow the picture when it is cropped, scaled or painted on.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.correction.apply import apply, veil_and_matrix
from truewhite.correction.correction import Correction
from truewhite.editors.gimp_highlights import lift_gains
from truewhite.formats.picture import Encoding, Picture, space_encoding

_MIXER_LIMIT = 2.0  # GEGL's channel mixer drops larger gains
_MOST_STEPS = 8
_NEARLY_WHITE = 0.93  # of the stored range
_OVERLAY_OPACITY = 1 / 128  # so faint that it hardly dims, of a colour so far below black that it subtracts
_SAMPLE_SIDE = 48
_ANY_COLOR = np.array(list(np.ndindex(6, 6, 6))) / 5  # the user may paint with any, or the sample miss some
_ANY_COLOR_WEIGHT = 0.02  # beside the picture's own


@dataclass(frozen=True, eq=False)
class GimpFilterPlanner:
    """Turns corrections into filters for one picture. It looks through the pixels only once."""

    picture: Picture

    def filters(self, correction: Correction) -> list[dict[str, Any]]:
        """The filters in their order. Only the first kind is always there.

        "mix" is a channel mixer, "veil" a colour overlay with its `color` in linear sRGB and alpha,
        "lift" a channel mixer that is blended as a pin light, and "clip" a cut at 1.
        """
        if correction.does_nothing:
            return []
        before, after = self._colors_before_and_after(correction)
        matrix, veil = self._matrix_and_veil(correction, before, after)
        has_veil = any(correction.mixing.veil)
        steps = _equal_steps(matrix / (1 - _OVERLAY_OPACITY * has_veil))
        filters = [{"kind": "mix", "gains": _listed(step)} for step in steps]
        if has_veil:
            color = -SRGB.from_xyz() @ self._gimps_encoding.to_xyz @ veil / _OVERLAY_OPACITY
            filters.append({"kind": "veil", "color": [*color.tolist(), _OVERLAY_OPACITY]})
        if self._can_clip:
            white = matrix.sum(axis=1) - veil
            lift = lift_gains(before @ matrix.T - veil, after, self._weights, white, _MIXER_LIMIT)
            filters.append({"kind": "lift", "gains": _listed(lift)})
            filters += [{"kind": "clip"}] * self._has_whites
        return filters

    def _colors_before_and_after(self, correction: Correction) -> tuple[Array, Array]:
        """Some colours (n, 3), in the linear RGB that GIMP works in, and what `apply` makes of them."""
        probe = replace(self.picture, pixels=self._colors[None].copy(), white_level=1, alpha=None)
        apply(probe, correction)
        decode = self._gimps_encoding.decode
        return decode(self._colors), decode(probe.pixels[0])

    def _matrix_and_veil(self, correction: Correction, before: Array, after: Array) -> tuple[Array, Array]:
        """The veil is as the matrix leaves it. Taken off first, it would give a soft selection a halo."""
        encoding = self.picture.encoding
        if encoding.encode is None:
            return _fitted(before, after, self._weights, any(correction.mixing.veil))
        veil, matrix = veil_and_matrix(encoding.to_xyz, correction)
        matrix = matrix / (1 - veil)
        return matrix, matrix @ veil

    @property
    def _gimps_encoding(self) -> Encoding:
        """GIMP cannot mix through a look-up profile, and takes the values for sRGB."""
        return self.picture.encoding if self.picture.encoding.encode else space_encoding(SRGB)

    @cached_property
    def _colors(self) -> Array:
        """Stored values from 0 to 1: `_ANY_COLOR`, and then a sample of the picture."""
        height, width = self.picture.shape
        sample = self.picture.pixels[:: 1 + height // _SAMPLE_SIDE, :: 1 + width // _SAMPLE_SIDE]
        if self.picture.alpha:
            sample = sample[sample[..., self.picture.alpha] > 0]
        own = np.nan_to_num(self.picture.normalised(sample)[0].reshape(-1, 3)).clip(0, 1)
        return np.vstack([_ANY_COLOR, own]).astype(np.float32)

    @cached_property
    def _weights(self) -> Array:
        others, own = len(_ANY_COLOR), len(self._colors) - len(_ANY_COLOR)
        return np.repeat([_ANY_COLOR_WEIGHT / others, 1 / max(own, 1)], [others, own])

    @cached_property
    def _can_clip(self) -> bool:
        return self.picture.clip_level == 1

    @cached_property
    def _has_whites(self) -> bool:
        pixels, white_level = self.picture.pixels, self.picture.white_level
        lowest, highest = np.array([[_NEARLY_WHITE * white_level] * 3 + [0], [2.0 * white_level] * 4])[
            :, : pixels.shape[2]
        ]
        strips = np.array_split(pixels, 1 + pixels.size // 1_000_000)
        return any(cv2.inRange(strip, lowest, highest).any() for strip in strips if len(strip))


def _listed(gains: Array) -> list[float]:
    """In single precision, as XCF keeps them, so that saving changes no pixel."""
    return [float(gain) for gain in gains.astype(np.float32).flat]


def _equal_steps(matrix: Array) -> list[Array]:
    """The fewest within the limit. Scaling down and up again would leave a halo on a feathered selection."""
    if np.abs(matrix).max() <= _MIXER_LIMIT:
        return [matrix]
    gains, axes = np.linalg.eig(matrix)
    for count in range(2, _MOST_STEPS + 1):
        step = (axes * gains.astype(complex) ** (1 / count) @ np.linalg.pinv(axes)).real
        if np.abs(step).max() <= _MIXER_LIMIT and np.allclose(np.linalg.matrix_power(step, count), matrix):
            return [step] * count
    # Not every matrix has a real root.
    count = int(np.log(np.abs(matrix).max()) / np.log(_MIXER_LIMIT))
    return [matrix / _MIXER_LIMIT**count] + [np.eye(3) * _MIXER_LIMIT] * count


def _fitted(before: Array, after: Array, weights: Array, has_veil: bool) -> tuple[Array, Array]:
    """The matrix and the veil that come nearest, in all but the highlights."""
    terms = np.c_[before, np.full(len(before), -float(has_veil))]
    # The eye sees more of an error in the shadows, and none shows in a channel that is cut off.
    shows = (np.abs(after) + 0.01) ** -0.6 * (after > 1e-4) * (after < 1)
    shares, misses = weights * (before.max(axis=1) < 0.75), np.ones_like(after)
    for _ in range(4):  # the colours that no matrix suits count less each time
        scales = shows * np.sqrt(shares[:, None] / (misses + 0.005))
        pairs = zip(after.T, scales.T, strict=True)
        rows = np.array([np.linalg.lstsq(terms * scale[:, None], y * scale)[0] for y, scale in pairs])
        misses = shows * np.abs(terms @ rows.T - after)
    return rows[:, :3], rows[:, 3]
