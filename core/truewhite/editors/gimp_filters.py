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
from truewhite.correction.highlights import floor_matrix
from truewhite.formats.picture import Picture

_MIXER_LIMIT = 2.0  # GEGL's channel mixer drops larger gains
_NEARLY_WHITE = 0.93  # of the stored range
# A pin light blends encoded values, which would lift bright colours that lack the channel. Resting the
# floor more on the channel itself prevents that, and costs at most this much on a grey that is about to clip.
_LEEWAY = 0.02
_MOST_OWN = 0.56  # leaves the other channels too little weight to lift anything by themselves


@dataclass(frozen=True, eq=False)
class GimpFilterPlanner:
    """Turns corrections into filters for one picture. It looks through the pixels only once."""

    picture: Picture

    def filters(self, correction: Correction) -> list[dict[str, Any]]:
        """In order: channel mixers ("mix"), one blended as a pin light ("lift"), and a cut at 1 ("clip")."""
        if correction.does_nothing:
            return []
        encoding = self.picture.encoding
        if encoding.encode is None:
            matrix, luminance = _fitted(self.picture, correction), SRGB.to_xyz()[1]
        else:
            matrix, luminance = veil_and_matrix(encoding.to_xyz, correction)[1], encoding.to_xyz[1]
        filters = [{"kind": "mix", "gains": mixer.ravel().tolist()} for mixer in _equal_steps(matrix)]
        if self._can_clip:
            lift = np.clip(_lift(matrix, luminance), -_MIXER_LIMIT, _MIXER_LIMIT)
            filters += [{"kind": "lift", "gains": lift.ravel().tolist()}] + [
                {"kind": "clip"}
            ] * self._has_whites
        return filters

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


def _equal_steps(matrix: Array) -> list[Array]:
    """The fewest within the limit. Scaling down and up again would leave a halo on a feathered selection."""
    gains, axes = np.linalg.eig(matrix)
    step, count = matrix, 1
    while np.abs(step).max() > _MIXER_LIMIT:
        count += 1
        step = (axes * gains.astype(complex) ** (1 / count) @ np.linalg.inv(axes)).real
    return [step] * count


def _lift(matrix: Array, luminance: Array) -> Array:
    """A pin light keeps a channel from falling under twice the blended value, less 1."""
    half = floor_matrix(matrix, luminance) / 2
    own = np.minimum(_LEEWAY / np.maximum(1 - matrix.sum(axis=1), 1e-9), _MOST_OWN)[:, None]
    half = (1 - own) * half + own * np.diag(half.sum(axis=1))
    # Blended with half of itself, a channel stays as it is.
    return np.where(half.any(axis=1, keepdims=True), half @ np.linalg.inv(matrix), np.eye(3) / 2)


def _fitted(picture: Picture, correction: Correction) -> Array:
    """An editor cannot mix through a look-up profile, and takes the values for sRGB. The nearest matrix."""
    height, width = picture.shape
    stored = picture.normalised(picture.pixels[:: 1 + height // 64, :: 1 + width // 64])[0].reshape(-1, 3)
    corners = 0.3 + 0.3 * np.array(list(np.ndindex(2, 2, 2)))  # in case the picture has too few colours
    stored = np.vstack([stored[stored.max(axis=1) < 0.9], corners])
    probe = replace(picture, pixels=stored[None].astype(np.float32), white_level=1, alpha=None)
    apply(probe, correction)
    before, after = SRGB.curve.decode(stored), SRGB.curve.decode(probe.pixels[0])
    # The eye sees more of an error in the shadows, and none shows in a channel that is cut off.
    weights = (after + 0.01) ** -0.6 * (after > 0) * (after < 1)
    return np.array(
        [np.linalg.lstsq(before * w[:, None], y * w)[0] for y, w in zip(after.T, weights.T, strict=True)]
    )
