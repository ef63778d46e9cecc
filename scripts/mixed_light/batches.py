"""Random batches of pictures under one, two or three lights."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from truewhite.training.histograms import AXES, to_chroma
from truewhite.training.photos import random_camera_matrices, transform
from truewhite.training.random_draws import sometimes, uniform
from truewhite.training.scene.casts import LOG_WHITES, each, smooth_field
from truewhite.training.scene.colors import FROM_CAMERA, LUMINANCE, TO_CAMERA, blown, luminance
from truewhite.training.scene.photos import Views, draw_by_chance, restyled

_ROOMS, _ONE_LIGHT, _CLICKED = 0.5, 0.3, 0.25  # shares of a batch


@dataclass(frozen=True, eq=False)
class Scenes:
    photos: Views
    rooms: Views
    shares: Tensor  # of the rooms' three sources


@dataclass(frozen=True, eq=False)
class MixedBatch:
    shown: Tensor  # (batch, 3, side, side), in linear sRGB
    features: list[Tensor]
    greys: Tensor  # (batch, 2, 4): where the user clicked, and the chroma there; zeros if they did not
    right: Tensor
    lights: Tensor  # (batch, 2, side, side), as chroma
    is_mixed: Tensor  # (batch,), from 0 to 1


def mixed_batch(scenes: Scenes, count: int) -> MixedBatch:
    rooms = torch.randint(len(scenes.shares), (round(_ROOMS * count),))
    photos = draw_by_chance(scenes.photos.chances.sum(0), count - len(rooms))
    right, *features = (
        torch.cat([of_rooms[rooms], of_photos[photos]]).float()
        for of_rooms, of_photos in zip(
            *([v.colors, *v.features] for v in (scenes.rooms, scenes.photos)), strict=True
        )
    )
    made_up = _made_up_shares(right[len(rooms) :], features[1][len(rooms) :])
    right[len(rooms) :] = _painted(right[len(rooms) :], features[1][len(rooms) :])
    shares = (
        torch.cat([scenes.shares[rooms].float(), made_up]) * (0.5 * torch.randn(count, 3, 1, 1)).exp() + 1e-6
    )
    shares, right = shares / shares.sum(1, keepdim=True), restyled(right)
    if torch.rand(()) < 0.5:
        right, shares, *features = (planes.flip(3) for planes in (right, shares, *features))

    is_mixed = torch.rand(count, 1, 1) > _ONE_LIGHT
    lights = _random_lights(count)
    one = sometimes(
        0.6, sometimes(0.7, lights[:, 1:2], 2 * lights[:, :1]) * uniform(0.4, 1.3, count, 1, 1), 0.0
    )
    gains = (torch.where(is_mixed, lights, one).exp().mT @ shares.flatten(2)).view_as(right)
    shown, right = _photographed(
        right, gains / transform(FROM_CAMERA, gains).mul(LUMINANCE.view(3, 1, 1)).sum(1, keepdim=True)
    )

    seen = to_chroma(transform(TO_CAMERA, shown) + 1e-3) - to_chroma(transform(TO_CAMERA, right) + 1e-3)
    true = to_chroma(gains)
    spread = (true - true.mean(2, keepdim=True)).square().sum(1).sqrt().mean(1)
    greys = sometimes(_CLICKED, _clicks(right, shares, seen) * is_mixed, 0.0)
    return MixedBatch(
        shown,
        features,
        greys,
        right,
        seen.unflatten(2, shown.shape[2:]),
        ((spread - 0.015) / 0.03).clamp(0, 1),
    )


def _random_lights(count: int) -> Tensor:
    """The logarithms (count, sources, 3) of daylight and two kinds of lamp, as the camera balanced them."""
    daylight = uniform(100, 200, count)
    lamp = sometimes(0.7, uniform(270, 420, count), daylight + uniform(35, 130, count))
    other = sometimes(0.6, sometimes(0.6, lamp, daylight), uniform(130, 400, count))
    setting = sometimes(0.6, uniform(150, 200, count), daylight.lerp(lamp, uniform(-0.1, 0.95, count)))
    lights = LOG_WHITES[torch.stack([daylight, lamp, other], 1).long()] - LOG_WHITES[setting.long(), None]
    tints = 0.035 * torch.randn(count, 3, 1) * AXES[1]
    colored = 0.25 * torch.randn(count, 3, 2) @ AXES * (torch.rand(count, 3, 1) < 0.07)  # tubes and LEDs
    lights = lights + tints + colored
    return sometimes(0.06, lights.roll(1, 1), lights)


def _made_up_shares(colors: Tensor, things: Tensor) -> Tensor:
    """For photos, whose light is unknown: it follows a direction, the things in them, or sun and shadow."""
    level, ramp = (luminance(colors) + 0.01).log(), _ramp(colors)
    parts = (
        (0.7, ramp),
        (0.5, smooth_field(colors, 4)),
        (0.25, _objects(things, level)),
        (
            0.35,
            level.lerp(_blurred(level, 5), each(0, 1, colors)) * sometimes(0.6, torch.ones_like(level), -1.0),
        ),
    )
    field = 0.1 * _standard(ramp)
    for chance, part in parts:
        field = field + sometimes(chance, each(0.3, 1, colors), 0.0) * _standard(part)
    field = _standard(field)
    field = sometimes(0.6, _standard(_along_edges(field, level)), field)
    share = torch.sigmoid((field + each(-0.9, 0.9, colors)) * each(0, 2.7, colors).exp())
    third = sometimes(0.15, torch.sigmoid(2 * smooth_field(colors, 3) - 1), 0.0)
    return torch.cat([1 - share, share, third], 1)


def _painted(colors: Tensor, things: Tensor) -> Tensor:
    """Some get a wall, a shirt or a lawn: a large part in one colour, which is no light."""
    count, level = len(colors), (luminance(colors) + 0.01).log()
    box = torch.minimum(_standard(_ramp(colors)), sometimes(0.5, _standard(_ramp(colors)) + 0.7, 9.0))
    field = sometimes(0.5, box, _standard(_objects(things, level)))
    covered = sometimes(0.4, torch.sigmoid(25 * (field - each(-0.2, 0.9, colors))), 0.0)
    tint = sometimes(
        0.5,
        torch.rand(count, 3, 1, 1),
        torch.linspace(0, 1, 3).view(3, 1, 1) + 0.15 * torch.randn(count, 3, 1, 1),
    )
    tint = (-each(0.5, 3, colors) * sometimes(0.3, tint.flip(1), tint)).exp()
    shading = ((level - level.mean((2, 3), keepdim=True)) * each(0.1, 0.8, colors)).exp()
    return colors.lerp(
        (each(0.15, 0.7, colors) * shading * tint / tint.amax(1, keepdim=True)).clamp(max=1), covered
    )


def _ramp(pictures: Tensor) -> Tensor:
    steps, (across, down) = torch.linspace(-1, 1, pictures.shape[2]), torch.randn(2, len(pictures), 1, 1, 1)
    result: Tensor = across * steps + 0.6 * down * steps[:, None]
    return result


def _objects(things: Tensor, level: Tensor) -> Tensor:
    """A field that differs from thing to thing."""
    field = (things * torch.randn(*things.shape[:2], 1, 1)).sum(1, keepdim=True)
    return _along_edges(functional.interpolate(field, level.shape[2], mode="bilinear"), level)


def _standard(planes: Tensor) -> Tensor:
    return (planes - planes.mean((2, 3), keepdim=True)) / (planes.std((2, 3), keepdim=True) + 1e-5)


def _blurred(planes: Tensor, size: int) -> Tensor:
    steps = torch.arange(planes.shape[2])
    box = functional.normalize(((steps[:, None] - steps).abs() <= size // 2).float(), p=1)
    return box @ planes @ box.T


def _power(values: Tensor, exponents: Tensor) -> Tensor:
    """Several times as fast as torch's own."""
    return (values.log() * exponents).exp()


def _along_edges(field: Tensor, guide: Tensor) -> Tensor:
    """The guided filter of He, Sun and Tang (2010)."""
    mean, mean_guide, product, square = _blurred(
        torch.cat([field, guide, field * guide, guide**2], 1), 9
    ).split(1, 1)
    slope = (product - mean * mean_guide) / (square - mean_guide**2 + 0.03)
    slope, offset = _blurred(torch.cat([slope, mean - slope * mean_guide], 1), 7).split(1, 1)
    result: Tensor = slope * guide + offset
    return result


def _photographed(right: Tensor, gains: Tensor) -> tuple[Tensor, Tensor]:
    """Undo a guess at the camera's rendering, change the light, and render again."""
    count = len(right)
    has_curve = sometimes(0.65, torch.ones(count, 1, 1, 1), 0.0)
    contrast, shoulder = 1 + has_curve * each(0, 0.4, right), has_curve * each(0, 2, right)
    right = right.clamp(1e-6, 1)
    scene = _power(right / (1 + shoulder - shoulder * right), 1 / contrast)
    scene = scene * (1 + each(0, 3, right) * ((right.amin(1, keepdim=True) - 0.8) / 0.2).clamp(0, 1) ** 2)
    rendering = FROM_CAMERA @ random_camera_matrices(0.03, count)
    lit = transform(rendering, transform(rendering.inverse(), scene) * gains)

    def tone(linear: Tensor) -> Tensor:
        steep = _power(linear.clamp(1e-6, 1), contrast)
        return steep * (1 + shoulder) / (1 + shoulder * steep)

    shown = tone(lit).lerp(tone(scene), sometimes(0.6, blown(right), 0.0))
    return (shown + 0.002 * each(0, 1, shown) ** 3 * torch.rand_like(shown)).clamp(0, 1), tone(scene)


def _clicks(right: Tensor, shares: Tensor, lights: Tensor) -> Tensor:
    """Two greyish places: one mostly in daylight, and one mostly out of it."""
    side, level = right.shape[2], right.mean(1).flatten(1)
    greyness = -8 * to_chroma(right + 1e-3).square().sum(1).sqrt() - 9 * (
        (level < 0.03) | (right.amax(1).flatten(1) > 0.9)
    )
    daylight = _standard(shares[:, :1]).flatten(1) * uniform(1, 5, len(right), 1)
    scores = torch.stack([greyness + daylight, greyness - daylight], 1)
    places = (scores - (-torch.rand_like(scores).log()).log()).argmax(2)
    found = lights.gather(2, places[:, None].expand(-1, 2, -1)).mT + 0.012 * torch.randn(len(right), 2, 2)
    greys = torch.cat([(torch.stack([places % side, places // side], 2) + 0.5) / side, found], 2)
    return sometimes(0.5, greys.flip(1), greys)
