"""The labelled photos as tensors, balanced, and random views of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from truewhite.estimation.chroma import MEAN_CAMERA, SUNLIGHT, to_working_space
from truewhite.estimation.model import model_input
from truewhite.estimation.sample import GRID
from truewhite.labelled.sets import LabelledPhoto
from truewhite.training.random_draws import random_subset, sometimes, uniform

VIEW = 48  # pixels a side; whole samples train no better, and take nearly twice as long


@dataclass(frozen=True, eq=False)
class Batch:
    rgb: Tensor  # (batch, 3, height, width), in the working space
    usable: Tensor  # (batch, 1, height, width)
    has_matrix: Tensor  # (batch,)
    light: Tensor  # (batch, 3)


@dataclass(frozen=True, eq=False)
class Photos:
    scenes: Tensor  # (photos, 4, GRID, GRID): balanced colours in the working space, and which are usable
    lights: Tensor  # (photos, 3)
    offsets: Tensor  # (photos, 3): how a camera without a matrix differs from the mean one; else ones
    is_raw: Tensor
    chances: Tensor

    def draw(self, count: int) -> Tensor:
        return torch.multinomial(self.chances, count, replacement=True)

    def views(self, chosen: Tensor) -> tuple[Tensor, Tensor]:
        """Crops, a few of them close-ups, from point samples to blurred: their colours and masks."""
        count = len(chosen)
        size = (0.5 + 0.5 * torch.rand(count, 2) ** 0.7) * sometimes(0.04, uniform(0.08, 0.4, count, 1), 1.0)
        mapping = torch.diag_embed(size * sometimes(0.5, torch.ones(count), -1.0)[:, None])
        mapping = torch.cat([mapping, ((1 - size) * uniform(-1, 1, count, 2))[..., None]], 2)
        grid = functional.affine_grid(mapping, [count, 4, VIEW, VIEW], align_corners=False)
        sharp, soft = (
            functional.grid_sample(self.scenes[chosen[half]], grid[half], mode, "border", align_corners=False)
            for half, mode in ((slice(count // 2), "nearest"), (slice(count // 2, count), "bilinear"))
        )
        views = torch.cat([sharp, soft])
        charts = random_subset(0.03, count)
        views[charts] = _patches(len(charts))
        return views[:, :3], (views[:, 3:] > 0.99).float()


def gather(labelled: Sequence[LabelledPhoto]) -> Photos:
    scenes = np.empty((len(labelled), 4, GRID, GRID), np.float32)
    lights = np.empty((len(labelled), 3))
    for number, photo in enumerate(labelled):
        matrix = to_working_space(photo.sample.info)
        light = matrix @ photo.light
        lights[number] = np.maximum(light / light.max(), 0.01)
        scenes[number] = model_input(photo.sample, matrix / lights[number, :, None])

    offsets = np.ones_like(lights)
    for camera in {photo.camera for photo in labelled if photo.sample.info.matrix_is_unknown}:
        own = [photo.camera == camera and photo.sample.info.matrix_is_unknown for photo in labelled]
        offsets[own] = np.median(lights[own] / lights[own, 1:2], axis=0) / (MEAN_CAMERA @ SUNLIGHT)
    # A camera with many photos counts for more, but not in proportion.
    counts = Counter(photo.camera for photo in labelled)
    return Photos(
        torch.from_numpy(scenes),
        torch.tensor(lights / offsets, dtype=torch.float32),
        torch.tensor(offsets, dtype=torch.float32),
        torch.tensor([photo.sample.info.is_raw for photo in labelled]),
        torch.tensor([counts[photo.camera] ** -0.5 for photo in labelled]),
    )


def _patches(count: int) -> Tensor:
    """Scenes of flat patches, like charts and graphics, from all grey to colourful."""
    cells = [int(size) for size in torch.randint(3, 24, (2,))]
    spread = sometimes(0.85, uniform(0, 0.7, count, 1, 1, 1), 0.0) * (torch.rand(count, 1, *cells) > 0.15)
    levels = uniform(0.1, 1, count, 1, *cells) ** uniform(0.5, 2, count, 1, 1, 1)
    colors = levels * torch.rand(count, 3, *cells).sub(0.5).mul(2 * spread).add(1).clamp(min=0.05)
    fine = functional.interpolate(torch.cat([colors, torch.ones_like(levels)], 1), (2 * VIEW, 2 * VIEW))
    return sometimes(0.5, functional.avg_pool2d(fine, 2), fine[..., ::2, ::2])


def transform(matrices: Tensor, rgb: Tensor) -> Tensor:
    return (matrices @ rgb.flatten(2)).view_as(rgb)


def random_camera_matrices(spread: float, count: int) -> Tensor:
    """Random matrices near the identity that leave grey alone, as cameras differ after balancing."""
    mixing = spread * torch.randn(count, 3, 3) + 2.5 * spread * torch.randn(count, 1, 1) * (
        torch.eye(3) - 1 / 3
    )
    return torch.eye(3) + mixing - torch.diag_embed(mixing.sum(2))


def blobs(count: int, cover: Tensor) -> Tensor:
    """Masks (count, 1, VIEW, VIEW) of rounded shapes that each take about `cover` of the frame."""
    field = functional.interpolate(torch.randn(count, 1, 4, 4), (VIEW, VIEW), mode="bilinear")
    rank = (cover * (VIEW**2 - 1)).long()[:, None]
    return field <= field.flatten(1).sort().values.gather(1, rank)[..., None, None]
