"""Colour maths that can be differentiated, on pictures (batch, 3, height, width) in linear sRGB."""

import torch
from torch import Tensor

from truewhite.color import Array
from truewhite.color.adaptation import BRADFORD
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D65
from truewhite.correction.highlights import BLOWN, floor_matrix
from truewhite.estimation.chroma import MEAN_CAMERA
from truewhite.training.histograms import AXES, to_chroma
from truewhite.training.photos import transform


def _tensor(array: Array) -> Tensor:
    return torch.tensor(array, dtype=torch.float32)


LUMINANCE = _tensor(SRGB.to_xyz()[1])
TO_CAMERA = _tensor(MEAN_CAMERA @ SRGB.to_xyz())
FROM_CAMERA = TO_CAMERA.inverse()
TO_CONES = _tensor(BRADFORD / (BRADFORD @ D65)[:, None] @ SRGB.to_xyz())
FROM_CONES = TO_CONES.inverse()
_TO_RELATIVE_XYZ = _tensor(SRGB.to_xyz() / D65[:, None])


def decode(encoded: Tensor) -> Tensor:
    return torch.where(encoded > 0.04045, ((encoded.clamp(min=0) + 0.055) / 1.055) ** 2.4, encoded / 12.92)


def encode(linear: Tensor) -> Tensor:
    return torch.where(
        linear > 0.0031308, 1.055 * linear.clamp(min=1e-6) ** (1 / 2.4) - 0.055, 12.92 * linear
    )


def luminance(pictures: Tensor) -> Tensor:
    return (pictures * LUMINANCE.view(3, 1, 1)).sum(1, keepdim=True)


def to_lab(pictures: Tensor) -> Tensor:
    relative = transform(_TO_RELATIVE_XYZ, pictures)
    roots = torch.where(
        relative > 0.008856, relative.clamp(min=0.008) ** (1 / 3), 7.787 * relative + 16 / 116
    )
    x, y, z = roots.unbind(1)
    return torch.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], 1)


def difference(found: Tensor, right: Tensor) -> Tensor:
    """The mean difference (batch,) between pictures in Lab. It is near CIEDE2000, but smooth and cheap."""
    lightness, a, b = (found - right).unbind(1)
    chroma, right_chroma = ((lab[:, 1:].square().sum(1) + 1e-4).sqrt() for lab in (found, right))
    along, middle = (chroma - right_chroma).square(), (chroma.detach() + right_chroma) / 2
    across = ((1.25 * a).square() + b.square() - along).clamp(min=0)
    squares = (0.8 * lightness) ** 2 + along / (1 + 0.045 * middle) ** 2 + across / (1 + 0.02 * middle) ** 2
    return (squares + 0.01).sqrt().mean((1, 2))


def cast_between(shown: Tensor, right: Tensor) -> Tensor:
    """A tone curve makes a cast differ from pixel to pixel. This is the chroma that bright greys have."""
    shown, right = (transform(TO_CAMERA, pictures).clamp(min=1e-3) for pictures in (shown, right))
    level, colors = right.mean(1, keepdim=True).flatten(2), to_chroma(right)
    weights = level.sqrt() * (level < 0.85) / (1 + (colors / 0.3).square().sum(1, keepdim=True)) + 1e-6
    return ((to_chroma(shown) - colors) * weights).sum(2) / weights.sum(2)


def color_of(light: Tensor) -> Tensor:
    """From chroma (batch, 2) to a colour (batch, 3) within sRGB, with a luminance of 1."""
    color = (light @ AXES).exp() @ FROM_CAMERA.T
    color = torch.maximum(color, 0.01 * color.amax(1, keepdim=True))
    return color / (color @ LUMINANCE)[:, None]


def blown(pictures: Tensor) -> Tensor:
    """How far each pixel is on its way to blown white, from 0 to 1."""
    return ((pictures.amin(1, keepdim=True) - BLOWN[0]) / (BLOWN[1] - BLOWN[0])).clamp(0, 1)


def corrected(pictures: Tensor, light: Tensor, mix: Tensor, veil: Tensor) -> Tensor:
    """What `apply` makes of the pictures."""
    matrix = mix @ FROM_CONES @ (TO_CONES / (color_of(light) @ TO_CONES.T)[..., None]) * (1 - veil[:, None])
    clear = (pictures - veil[..., None, None]) / (1 - veil[..., None, None])
    floors = torch.stack([_tensor(floor_matrix(each, LUMINANCE.numpy())) for each in matrix.detach().numpy()])
    result = torch.maximum(transform(matrix, clear), transform(floors, clear) - 1)
    return result.lerp(clear, blown(clear)).clamp(0, 1)
