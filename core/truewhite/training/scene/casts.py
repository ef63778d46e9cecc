"""Ways to give good pictures a cast. Each returns them as shown and as they should be, in linear sRGB."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from truewhite.color.temperature import temperature_to_xy
from truewhite.color.xyz import xy_to_xyz
from truewhite.estimation.chroma import MEAN_CAMERA
from truewhite.training.histograms import AXES
from truewhite.training.photos import random_camera_matrices, transform
from truewhite.training.random_draws import sometimes, uniform
from truewhite.training.scene.colors import (
    FROM_CAMERA,
    FROM_CONES,
    LUMINANCE,
    TO_CAMERA,
    TO_CONES,
    blown,
    decode,
    encode,
    luminance,
)

Pairs = tuple[Tensor, Tensor]
_WHITES = np.array([xy_to_xyz(temperature_to_xy(1e6 / max(mired, 20), 10)) for mired in range(500)])
LOG_WHITES = torch.tensor(_WHITES @ MEAN_CAMERA.T, dtype=torch.float32).log()  # by mired
_SEA = torch.tensor([0.5, 1.09, 1.4]).view(3, 1, 1)  # the colour of open water under white light


def each(low: float, high: float, pictures: Tensor) -> Tensor:
    """A random number for each picture."""
    return uniform(low, high, len(pictures), 1, 1, 1)


def untouched(right: Tensor) -> Pairs:
    return right, right


def by_camera(right: Tensor) -> Pairs:
    """Undo a guess at the camera's rendering, change the light, and render again."""
    count = len(right)
    contrast, shoulder = each(1, 1.5, right), each(0, 2.5, right)
    scene = (right / (1 + shoulder - shoulder * right)).clamp(min=1e-6) ** (1 / contrast)
    scene *= 1 + each(0, 2.5, right) * ((right.amin(1, keepdim=True) - 0.8) / 0.2).clamp(0, 1) ** 2
    saturation = LUMINANCE + uniform(0.9, 1.3, count, 1, 1) * (torch.eye(3) - LUMINANCE)
    rendering = saturation @ FROM_CAMERA @ random_camera_matrices(0.03, count)

    light = _log_lights(count)
    # A strongly coloured lamp has a narrow spectrum, in which surfaces look more alike.
    dullness = sometimes(0.4, uniform(0, 0.4, count) * (light @ AXES.T).norm(dim=1).clamp(max=1), 0.0)
    sensor = transform(
        torch.eye(3).lerp(torch.tensor(1 / 3), dullness[:, None, None]) @ rendering.inverse(), scene
    )
    reach = sometimes(0.25, 1 + each(0, 0.5, right) * smooth_field(right, 3), 1.0)  # a second light
    shown = transform(rendering, sensor * (light[..., None, None] * reach.clamp(0, 1.6)).exp())

    # A wrong preset leaves green as it is. Under a coloured lamp, the meter lowers the exposure.
    white = (rendering @ light.exp()[..., None])[..., 0].clamp(min=0)
    metered = (white @ LUMINANCE).lerp(white.amax(1), uniform(0, 0.8, count))
    exposure = 1 / sometimes(0.5, metered, light[:, 1].exp())
    green = (exposure * light[:, 1].exp()).view(-1, 1, 1, 1)

    def tone(linear: Tensor) -> Tensor:
        steep = linear.clamp(1e-6, 1) ** contrast
        return (steep * (1 + shoulder) / (1 + shoulder * steep)).lerp(right, stays_white)

    stays_white = sometimes(0.8, blown(right), 0.0)
    return _with_own_light(tone(shown * exposure.view(-1, 1, 1, 1)), tone(scene * green))


def by_preset(right: Tensor, presets: Tensor) -> Pairs:
    """`presets` (n, 9, 3) are polynomials on encoded values, fitted to real cameras' wrong settings."""
    r, g, b = encode(right).unbind(1)
    terms = torch.stack([r, g, b, r * r, g * g, b * b, r * g, r * b, g * b], 1).flatten(2)
    shown = presets[torch.randint(len(presets), (len(right),))].mT @ terms
    return decode(shown.view_as(right).clamp(0, 1)), right


def by_editor(right: Tensor) -> Pairs:
    """A cast that was added to the finished picture."""
    white = (_log_lights(len(right)).exp() @ FROM_CAMERA.T).clamp(min=0.03)
    adaptation = FROM_CONES @ ((white @ TO_CONES.T)[..., None] * TO_CONES)
    matrices = sometimes(0.6, adaptation, torch.diag_embed(white))
    matrices /= sometimes(0.7, white @ LUMINANCE, white.amax(1))[:, None, None]
    shown = transform(matrices, right).clamp(0, 1).lerp(right, sometimes(0.4, blown(right), 0.0))
    return shown, as_bright_as(shown, right)


def under_water(right: Tensor) -> Pairs:
    """Water takes out red, and lays its own glow over everything. An edit takes off most of the glow."""
    count, haze = len(right), sometimes(0.7, each(0.05, 0.5, right), each(0, 0.1, right))
    glow = luminance(right).mean((2, 3), keepdim=True) * each(0.8, 1.8, right) * _SEA

    logs = torch.stack([uniform(-1.3, -0.25, count), torch.zeros(count), uniform(-1.5, 0.4, count)], 1)
    # The light of a near or torch-lit subject has been through less water than the blue behind it.
    is_open_water = ((right[:, 2:] / (right[:, :1] + 1e-3)).log1p() - 0.9).clamp(0, 0.5) * 2
    way = sometimes(0.7, each(0.3, 1, right), 1.0).lerp(torch.ones(()), is_open_water)
    near, far = (transform(TO_CAMERA, colors) for colors in (right, glow))
    sensor = (near * (way * logs[..., None, None]).exp()).lerp(far * logs[..., None, None].exp(), haze)
    shown = transform(FROM_CAMERA, sensor).clamp(min=0)
    shown = as_bright_as(right, shown + 0.2 * each(0, 1, right) ** 3 * luminance(shown))
    shown = (shown * each(0.8, 1.6, right)).clamp(max=1).lerp(right, sometimes(0.6, blown(right), 0.0))
    return _with_own_light(shown, as_bright_as(shown, right.lerp(glow, haze / 4)))


def toned(right: Tensor) -> Pairs:
    """Sepia, which is meant."""
    grey, red = encode(luminance(right)), each(0.08, 0.4, right)
    tone = torch.cat([red, torch.zeros_like(red), -red * each(0.8, 2, right)], 1)
    return untouched(decode((grey + tone * grey * (1 - grey * each(0.4, 1, right))).clamp(0, 1)))


def as_bright_as(model: Tensor, pictures: Tensor) -> Tensor:
    wanted, found = (luminance(each).sqrt().mean((2, 3), keepdim=True) for each in (model, pictures))
    return (pictures * (wanted / found.clamp(min=1e-4)).square()).clamp(0, 1)


def _with_own_light(shown: Tensor, right: Tensor) -> Pairs:
    """In some pictures a window, a screen or a torch has no cast. The rest still has one."""
    spot = sometimes(0.15, (3 * (smooth_field(right, 8) - each(1.3, 2, right))).clamp(0, 1), 0.0)
    return shown.lerp(right, spot), right


def _log_lights(count: int) -> Tensor:
    """Casts (count, 3) in the mean camera's RGB. Most are along the black body's line, and more are warm."""
    mild = uniform(15, 75, count) * sometimes(0.62, torch.ones(count), -1.0)
    shift = sometimes(0.52, mild, uniform(60, 285, count) * sometimes(0.66, torch.ones(count), -0.8))
    setting = torch.maximum(uniform(130, 210, count), uniform(90, 170, count) - shift)
    along = LOG_WHITES[(setting + shift).long()] - LOG_WHITES[setting.long()]
    along += torch.randn(count, 1) * (0.015 + 0.0003 * shift.abs()[:, None]) * AXES[1]
    hue = uniform(0, 2 * math.pi, count)
    size = sometimes(0.5, uniform(0.1, 0.4, count, 1), uniform(0.3, 1.4, count, 1))
    return sometimes(0.76, along, size * torch.stack([hue.cos(), 0.7 * hue.sin()], 1) @ AXES)


def smooth_field(pictures: Tensor, cells: int) -> Tensor:
    noise = torch.randn(len(pictures), 1, cells, cells)
    return functional.interpolate(noise, pictures.shape[2:], mode="bilinear", align_corners=True)
