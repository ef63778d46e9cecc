"""The colours that the scene model sees: one for each cell of 8 x 8 pixels, and its contrasts.

Codecs store finer detail without colour. So a cast that is added for training tints that detail as no real
light does, and a network that saw it would read the cast from it.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from truewhite.training.histograms import AXES, neighbours
from truewhite.training.photos import transform
from truewhite.training.scene.colors import (
    TO_CAMERA,
)


class Cells(NamedTuple):
    """Each is (batch, cells, values)."""

    chroma: Tensor
    edge_chroma: Tensor
    clues: Tensor  # those that do not depend on a guess at the light


def listed(planes: Tensor) -> Tensor:
    """From (batch, values, rows, columns) to (batch, cells, values)."""
    return planes.flatten(2).mT


def cells_of_picture(colors: Tensor) -> Cells:
    """From linear sRGB (batch, 3, rows, columns)."""
    is_bright = 10 * (colors.amax(1, keepdim=True) - 0.8).clamp(min=0)
    return cells_of(transform(TO_CAMERA, colors), [3 * colors.sqrt() - 1.3, is_bright])


def cells_of(camera: Tensor, more_clues: list[Tensor]) -> Cells:
    """From the mean camera's RGB. The factors bring each clue to a spread of about 1."""
    camera = camera.clamp(min=0) + 0.002
    around = neighbours(camera)
    edges = torch.stack([(other - camera).abs() for other in around]).sum(0) + 0.001
    logs, level = camera.log(), camera.mean(1, keepdim=True)
    chroma, edge_chroma = listed(logs) @ AXES.T, listed(edges.log()) @ AXES.T
    peaks = listed(logs - (torch.stack(around).mean(0)).log())
    planes = [
        0.7 * (level.log() - level.log().mean((2, 3), keepdim=True)),
        2 * level / level.amax((2, 3), keepdim=True),
        *more_clues,
        0.7 * (edges.mean(1, keepdim=True) / level).log(),
        torch.linspace(-1, 1, camera.shape[2])[:, None].expand_as(level),
    ]
    contrasts = [
        (15 * peaks @ AXES.T).tanh(),
        3 * peaks.mean(2, keepdim=True),
        (5 * (edge_chroma - chroma)).tanh(),
    ]
    return Cells(chroma, edge_chroma, torch.cat([listed(torch.cat(planes, 1)), *contrasts], 2))
