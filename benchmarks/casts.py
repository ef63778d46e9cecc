"""Rendered pictures with a known cast. They are developed by other code and curves than in training."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from benchmarks.inputs import SHARED
from scripts.simulate import with_cast
from truewhite.color import Array
from truewhite.color.difference import delta_e2000
from truewhite.color.spaces import SRGB
from truewhite.color.temperature import temperature_to_xy
from truewhite.color.xyz import D65, xyz_to_lab
from truewhite.labelled.sets import LabelledPhoto

Pair = tuple[Array, Array]  # as shown and as it should be, in 8-bit sRGB
CASTS = ((3200, 0), (4000, 0), (5000, 10), (10000, 10), (25000, 10), (6500, 50), (6500, -30))  # kelvin, tint


def in_8_bits(encoded: Array) -> Array:
    return np.asarray(np.rint(255 * np.clip(encoded, 0, 1)), dtype=np.uint8)


def difference(first: Array, second: Array) -> float:
    """The mean CIEDE2000 between two 8-bit pictures, on at most 40,000 of their pixels."""
    step = 1 + first[..., 0].size // 40_000
    linear = (SRGB.curve.decode(pixels.reshape(-1, 3)[::step] / 255) for pixels in (first, second))
    return float(delta_e2000(*(xyz_to_lab(rgb @ SRGB.to_xyz().T, D65) for rgb in linear)).mean())


def under_presets(photos: Sequence[LabelledPhoto], seed: int = 0) -> Iterator[Pair]:
    """Each photo as a camera set to 2850-7500 K would develop it, and as it would with the true light."""
    rng = np.random.default_rng(seed)
    for photo in photos:
        calibration, scene = photo.sample.info.matrices, photo.sample.rgb
        preset = calibration.light(temperature_to_xy(rng.uniform(2850, 7500), 5))
        matrix = SRGB.from_xyz() @ calibration.balanced_to_xyz(photo.light)
        exposure = rng.uniform(0.5, 0.9) / np.percentile(scene[..., 1], 97)
        saturation, contrast = rng.uniform(1, 1.25), rng.uniform(0, 0.6)
        pictures = []
        for light in (preset, photo.light):
            linear = exposure * scene * (light[1] / light) @ matrix.T
            grey = linear.mean(axis=-1, keepdims=True)
            encoded = SRGB.curve.encode(np.clip(grey + saturation * (linear - grey), 0, 1))
            pictures.append(in_8_bits(encoded + contrast * (encoded**2 * (3 - 2 * encoded) - encoded)))
        yield pictures[0], pictures[1]


def finished(half: int) -> list[Array]:
    """Half 0 is for tuning, and half 1 for the figures."""
    return [np.array(Image.open(p).convert("RGB")) for p in sorted(SHARED.glob("finished/*.jpg"))[half::2]]


def with_casts(photos: Sequence[Array]) -> Iterator[Pair]:
    for photo in photos:
        linear = SRGB.curve.decode(photo.astype(np.float32) / 255)
        for cast in CASTS:
            yield in_8_bits(SRGB.curve.encode(with_cast(linear, *cast))), photo
