"""A rendered picture's correction as steps that an editor's own filters can take, pixel by pixel.

Masks would not follow the picture when it is cropped, scaled or painted on, so there are none.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.correction.adapt import adapt, adaptation_to_white
from truewhite.correction.highlights import floor_matrix
from truewhite.formats.picture import Picture

_NEARLY_WHITE = 0.93  # of the stored range
# A pin light blends encoded values, which would lift bright colours that lack the channel. Resting the
# floor more on the channel itself prevents that, and costs at most this much on a grey that is about to clip.
_LEEWAY = 0.02
_MOST_OWN = 0.56  # leaves the other channels too little weight to lift anything by themselves


@dataclass(frozen=True, eq=False)
class Stages:
    mixers: list[Array]  # (3, 3) matrices on linear RGB, applied in turn
    lift: Array | None = None  # then this one, blended as a pin light
    is_clipped: bool = False  # then values are cut at 1


@dataclass(frozen=True, eq=False)
class GimpFilterPlanner:
    """For one picture, and a mixer whose numbers go up to `limit`."""

    picture: Picture
    limit: float

    def stages(self, light: Array) -> Stages:
        """What makes this light, in the picture's RGB, white."""
        encoding = self.picture.encoding
        if (on_xyz := adaptation_to_white(encoding.to_xyz @ light)) is None:
            return Stages([])
        if encoding.encode is None:
            matrix, luminance = _fitted(self.picture, on_xyz), SRGB.to_xyz()[1]
        else:
            matrix, luminance = np.linalg.solve(encoding.to_xyz, on_xyz @ encoding.to_xyz), encoding.to_xyz[1]
        mixers = _equal_steps(matrix, self.limit)
        if not self._can_clip:
            return Stages(mixers)
        return Stages(mixers, np.clip(_lift(matrix, luminance), -self.limit, self.limit), self._has_whites)

    @cached_property
    def _can_clip(self) -> bool:
        return self.picture.clip_level == 1

    @cached_property
    def _has_whites(self) -> bool:
        pixels, top = self.picture.pixels, self.picture.white_level
        lowest, highest = np.array([[_NEARLY_WHITE * top] * 3 + [0], [2.0 * top] * 4])[:, : pixels.shape[2]]
        strips = np.array_split(pixels, 1 + pixels.size // 1_000_000)
        return any(cv2.inRange(strip, lowest, highest).any() for strip in strips if len(strip))


def _equal_steps(matrix: Array, limit: float) -> list[Array]:
    """The fewest within the limit. Scaling down and up again would leave a halo on a feathered selection."""
    gains, axes = np.linalg.eig(matrix)
    step, count = matrix, 1
    while np.abs(step).max() > limit:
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


def _fitted(picture: Picture, on_xyz: Array) -> Array:
    """An editor cannot mix through a look-up profile, and takes the values for sRGB. The nearest matrix."""
    height, width = picture.shape
    stored = picture.scaled(picture.pixels[:: 1 + height // 64, :: 1 + width // 64])[0].reshape(-1, 3)
    corners = 0.3 + 0.3 * np.array(list(np.ndindex(2, 2, 2)))  # in case the picture has too few colours
    stored = np.vstack([stored[stored.max(axis=1) < 0.9], corners])
    probe = replace(picture, pixels=stored[None].astype(np.float32), white_level=1, alpha=None)
    adapt(probe, on_xyz)
    before, after = SRGB.curve.decode(stored), SRGB.curve.decode(probe.pixels[0])
    # The eye sees more of an error in the shadows, and none shows in a channel that is cut off.
    weights = (after + 0.01) ** -0.6 * (after > 0) * (after < 1)
    return np.array(
        [np.linalg.lstsq(before * w[:, None], y * w)[0] for y, w in zip(after.T, weights.T, strict=True)]
    )
