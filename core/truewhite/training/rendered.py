"""Batches for the model of rendered pictures: the photos developed, some rightly and some with a cast."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from truewhite.color.adaptation import BRADFORD
from truewhite.color.spaces import SRGB
from truewhite.color.temperature import temperature_to_xy
from truewhite.color.xyz import D65, xy_to_xyz
from truewhite.estimation.chroma import MEAN_CAMERA
from truewhite.estimation.sample import CLIPPED, DARK, PUREST
from truewhite.training.histograms import AXES, to_chroma
from truewhite.training.photos import Batch, Photos, blobs, random_camera_matrices, transform
from truewhite.training.random_draws import random_subset, sometimes, uniform

_CONES = BRADFORD / (BRADFORD @ D65)[:, None]
_WHITES = np.array([xy_to_xyz(temperature_to_xy(1e6 / mired, 5)) for mired in range(70, 400, 2)])
_FROM_CAMERA, _TO_CONES, _CAMERA_WHITES, _CONE_WHITES = (
    torch.tensor(array, dtype=torch.float32)
    for array in (
        SRGB.from_xyz() @ np.linalg.inv(MEAN_CAMERA),
        _CONES @ SRGB.to_xyz(),
        _WHITES[28:142] @ MEAN_CAMERA.T,  # the presets of 2,850 to 7,900 K
        _WHITES @ _CONES.T,
    )
)
_LUMINANCE = torch.tensor(SRGB.to_xyz()[1], dtype=torch.float32)


def rendered_batch(photos: Photos, count: int) -> Batch:
    parts = (_from_cameras(photos, count // 2), _finished(photos, count - count // 2))
    shown, right = (torch.cat(pictures) for pictures in zip(*parts, strict=True))
    shown = sometimes(0.8, ((255 * shown ** (1 / 2.2)).round() / 255) ** 2.2, shown)
    weakest, strongest = shown.amin(1, keepdim=True), shown.amax(1, keepdim=True)
    usable = (
        (strongest < CLIPPED) & (strongest > 2 * DARK) & (weakest > (PUREST * strongest).clamp(min=DARK / 2))
    )
    # One clipped pixel spoils its whole block.
    near_clipped = functional.max_pool2d(strongest, 3, 1, 1) >= CLIPPED
    usable &= ~(near_clipped & (torch.rand_like(strongest) < uniform(0, 1, count, 1, 1, 1)))
    cast = _cast_between(transform(_TO_CONES, shown), transform(_TO_CONES, right))
    light = cast @ (_TO_CONES @ _FROM_CAMERA).inverse().T
    return Batch(transform(_FROM_CAMERA.inverse(), shown), usable.float(), torch.ones(count), light)


def _from_cameras(photos: Photos, count: int) -> tuple[Tensor, Tensor]:
    """A camera's JPEG under a preset, under its auto, under water or just right; and the right one."""
    chosen = photos.draw(count)
    rgb, usable = photos.views(chosen)
    light = sometimes(0.2, photos.lights[photos.draw(count)], photos.lights[chosen])
    preset = _CAMERA_WHITES[(torch.rand(count) ** 1.5 * len(_CAMERA_WHITES)).long()]
    # Autos leave some of a lamp's warmth.
    auto = _jitter(count, 0.09, 0.025) * (light / light[:, 1:2]) ** uniform(0, 0.35, count, 1)
    cast = sometimes(0.7, light / preset * _jitter(count, 0.02, 0.015), sometimes(0.4, auto, 1.0))
    water = torch.stack([-uniform(0.3, 1.6, count), torch.zeros(count), uniform(-0.3, 0.6, count)], 1).exp()
    cast = sometimes(0.06, water, cast)
    cast = (cast / cast[:, 1:2])[..., None, None]

    matrices = _saturating(uniform(0.85, 1.4, count)) @ _FROM_CAMERA @ random_camera_matrices(0.03, count)
    exposure, tone = _exposure(rgb), _tone_curve(count, photos.is_raw[chosen])
    blown = (1 - usable) * (rgb.amax(1, keepdim=True) > 0.5 * rgb.amax((1, 2, 3), keepdim=True))
    shown, right = (tone(transform(matrices, exposure * scene) + 4 * blown) for scene in (rgb * cast, rgb))
    return shown, right


def _finished(photos: Photos, count: int) -> tuple[Tensor, Tensor]:
    """A vivid, edited picture, half of them given a cast afterwards; and the picture without it."""
    chosen = photos.draw(count)
    rgb = _restyle(transform(_FROM_CAMERA, photos.views(chosen)[0]).clamp(min=1e-5))
    right = _tone_curve(count, photos.is_raw[chosen])(rgb * _exposure(rgb))
    backdrop = random_subset(0.15, count)
    plain = sometimes(0.5, uniform(0.7, 1.2, len(backdrop), 1, 1, 1).clamp(max=1), 0.0)
    right[backdrop] = torch.where(
        blobs(len(backdrop), uniform(0.1, 0.7, len(backdrop))), plain, right[backdrop]
    )

    white = _CONE_WHITES[(torch.rand(count) ** 1.5 * len(_CONE_WHITES)).long()] * _jitter(count, 0, 0.03)
    white = sometimes(0.4, _jitter(count, 0.3, 0.12), sometimes(0.3, 1 / white, white))
    to_srgb = _TO_CONES.inverse()
    gains = (white @ to_srgb.T).clamp(min=0.05)
    cast = sometimes(0.6, to_srgb @ (white[..., None] * _TO_CONES), torch.diag_embed(gains))
    cast = cast / sometimes(0.7, gains @ _LUMINANCE, gains.amax(1))[:, None, None]
    right *= sometimes(0.4, uniform(0.5, 1, count, 1, 1, 1), 1.0)
    return transform(sometimes(0.5, cast, torch.eye(3)), right).clamp(0, 1), right


def _restyle(rgb: Tensor) -> Tensor:
    """Subjects more colourful than the data sets have: greys stay, and colours turn and deepen."""
    count = len(rgb)
    level, colors = rgb.mean(1, keepdim=True), to_chroma(rgb)
    vivid = (colors.norm(dim=1, keepdim=True) / uniform(0.2, 0.7, count, 1, 1)).square().tanh()
    turn = sometimes(
        0.5, functional.interpolate(2 * torch.randn(count, 1, 3, 3), rgb.shape[2:]), 0.0
    ).flatten(2)
    turned = turn.cos() * colors + turn.sin() * torch.stack([-colors[:, 1], colors[:, 0]], 1)
    colors = colors.lerp(turned * uniform(1, 3, count, 1, 1), vivid)
    for share, most in ((0.5, 0.9), (0.5, 0.5), (0.3, 0.3)):  # a backdrop, and things in front of it
        painted = random_subset(share, count)
        paint = torch.randn(len(painted), 2, 1) * torch.tensor([[1.3], [0.7]]) + torch.tensor([[0.5], [-0.3]])
        area = blobs(len(painted), uniform(0.05, most, len(painted))).flatten(2)
        texture = uniform(0.2, 1, len(painted), 1, 1) * colors[painted]
        colors[painted] = torch.where(area, paint + texture, colors[painted])
    market = random_subset(0.25, count)  # many things in bright colours
    paints = functional.interpolate(1.3 * torch.randn(len(market), 2, 6, 6), rgb.shape[2:]).flatten(2)
    area = blobs(len(market), uniform(0.4, 1, len(market))).flatten(2)
    gloss = (-((level[market] / level[market].amax((2, 3), keepdim=True)) ** 4)).exp().flatten(2)
    colors[market] += area * paints * gloss
    colors += sometimes(0.25, torch.randn(count, 2, 1) * torch.tensor([[0.15], [0.04]]), 0.0)  # a chosen mood
    styled = (AXES.T @ colors.clamp(-5, 5)).exp().view_as(rgb)
    return styled * level / (0.5 * styled.mean(1, keepdim=True) + 0.5 * styled.amax(1, keepdim=True))


def _jitter(count: int, across: float, down: float) -> Tensor:
    return ((torch.randn(count, 2) * torch.tensor([across, down])) @ AXES).exp()


def _saturating(amount: Tensor) -> Tensor:
    return _LUMINANCE + amount[:, None, None] * (torch.eye(3) - _LUMINANCE)


def _exposure(rgb: Tensor) -> Tensor:
    """Takes the brightest twentieth to somewhere around white."""
    levels = rgb.mean(1).flatten(1)[:, ::5]
    bright = levels.topk(levels.shape[1] // 20).values[:, -1]
    return (uniform(-1.3, 0.2, len(rgb)).exp() / (bright + 1e-6)).view(-1, 1, 1, 1)


def _tone_curve(count: int, is_raw: Tensor) -> Callable[[Tensor], Tensor]:
    """From none at all to a strong S with a shoulder, on each channel as cameras do it."""
    strength = sometimes(0.8, is_raw.float().view(-1, 1, 1, 1), 0.0)
    contrast = 1 + strength * uniform(0, 0.5, count, 1, 1, 1)
    shoulder = strength * uniform(0, 2.5, count, 1, 1, 1)

    def tone(linear: Tensor) -> Tensor:
        steep = linear.clamp(1e-6, 1) ** contrast
        return steep * (1 + shoulder) / (1 + shoulder * steep)

    return tone


def _cast_between(shown: Tensor, right: Tensor) -> Tensor:
    """A tone curve makes the cast differ from pixel to pixel. This is the one that bright greys see."""
    shown, right = shown.clamp(min=1e-4), right.clamp(min=1e-4)
    level = right.mean(1, keepdim=True).flatten(2)
    weights = (
        level.sqrt() * (level < 0.9) / (1 + (to_chroma(right) / 0.4).square().sum(1, keepdim=True)) + 1e-6
    )
    return (((shown / right).log().flatten(2) * weights).sum(2) / weights.sum(2)).exp()
