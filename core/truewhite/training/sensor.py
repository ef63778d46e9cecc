"""Batches for the model of sensor data: the photos as other cameras would record them under other lights."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from truewhite.estimation.chroma import TYPICAL_DAYLIGHT
from truewhite.training.histograms import AXES
from truewhite.training.photos import Batch, Photos, blobs, random_camera_matrices, transform
from truewhite.training.random_draws import random_subset, sometimes, uniform

_LAMPS = torch.tensor(np.loadtxt(Path(__file__).with_name("lamps.csv"), np.float32, delimiter=",")).view(
    -1, 3, 3
)
_BALANCED = torch.tensor(1 / TYPICAL_DAYLIGHT, dtype=torch.float32)


def sensor_batch(photos: Photos, count: int) -> Batch:
    chosen = photos.draw(count)
    rgb, usable = photos.views(chosen)
    _join_scenes(rgb, usable, photos.lights[chosen])
    _paint_walls(rgb)

    lighting = random_lighting(photos, photos.lights[chosen])
    body = (0.045 * torch.randn(count, 3)).exp()  # a body's distance from its model's matrix

    own_offset = photos.offsets[chosen]
    lacks_matrix = (own_offset != 1).any(1)
    has_matrix = torch.rand(count) > torch.where(lacks_matrix, 0.15, 0.08)
    any_offset = unknown_gains(count)
    offset = torch.where(lacks_matrix[:, None], sometimes(0.5, own_offset, any_offset), any_offset)
    matrices = (
        torch.where(has_matrix[:, None], body, offset)[..., None]
        * lighting
        @ random_camera_matrices(0.04, count)
    )

    rgb = transform(matrices, rgb)
    _add_noise(rgb, usable)
    return Batch(rgb, usable * (rgb.amin(1, keepdim=True) > 0), has_matrix.float(), matrices.sum(2))


def random_lighting(photos: Photos, own_lights: Tensor) -> Tensor:
    """Matrices (count, 3, 3). Most keep their own light: what a scene shows says much about its light."""
    count = len(own_lights)
    light = sometimes(0.2, photos.lights[photos.draw(count)], own_lights)
    return sometimes(0.06, _LAMPS[torch.randint(len(_LAMPS), (count,))], torch.diag_embed(light))


def unknown_gains(count: int) -> Tensor:
    """How cameras with no known matrix may differ from the typical one."""
    return (0.2 * torch.randn(count, 3)).exp() * sometimes(0.1, _BALANCED.expand(count, 3), 1.0)


def _join_scenes(rgb: Tensor, usable: Tensor, lights: Tensor) -> None:
    """Give some views a part of another that was lit alike."""
    order = (lights.log() @ AXES[0]).argsort()
    places = random_subset(0.4, len(order) - 1)
    target, source = order[places], order[places + 1]
    part = torch.arange(rgb.shape[3]) < uniform(0, rgb.shape[3] / 2, len(places), 1, 1, 1)
    for planes in (rgb, usable):
        planes[target] = torch.where(part, planes[source], planes[target])


def _paint_walls(rgb: Tensor) -> None:
    """Fill most or all of some frames with one colour, grey included."""
    chosen = random_subset(0.06, len(rgb))
    count = len(chosen)
    # Wood, plaster, sand and sky have the colours that lights have, which is what makes them hard.
    natural = torch.randn(count, 2) * torch.tensor([0.35, 0.04]) + torch.tensor([0.15, -0.02])
    paint = sometimes(0.6, natural, torch.randn(count, 2) * torch.tensor([0.5, 0.25]))
    paint = sometimes(0.9, paint, 0.0) @ AXES
    level = rgb[chosen].mean(1, keepdim=True)
    mean = level.mean((2, 3), keepdim=True)
    wall = (level.clamp(min=0) / (mean + 1e-9)) ** uniform(0, 0.5, count, 1, 1, 1) * mean
    wall = wall * (paint + 0.5 * torch.randn(count, 1)).exp()[..., None, None]
    rgb[chosen] = torch.where(blobs(count, uniform(0.5, 1.4, count).clamp(max=1)), wall, rgb[chosen])


def _add_noise(rgb: Tensor, usable: Tensor) -> None:
    """Shot noise and read noise, and holes where more would have been clipped."""
    noisy, clipped = random_subset(0.2, len(rgb)), random_subset(0.15, len(rgb))
    values = rgb[noisy].clamp(min=0)
    mean = values.mean((1, 2, 3), keepdim=True)
    spread = uniform(0, 0.14, len(noisy), 1, 1, 1) * (mean * (values + 0.1 * mean)).sqrt()
    rgb[noisy] = values + spread * torch.randn_like(values)
    top = rgb[clipped].amax(1, keepdim=True)
    usable[clipped] *= top < uniform(1.5, 4, len(clipped), 1, 1, 1) * top.mean((2, 3), keepdim=True)
