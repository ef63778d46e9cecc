"""What the network sees: histograms of log-chroma. They ignore exposure, rotation and mirroring."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

from truewhite.estimation import chroma
from truewhite.training.learner import mean_level

AXES = torch.tensor(chroma.AXES, dtype=torch.float32)
NODES = torch.tensor(chroma.NODES, dtype=torch.float32)
COUNT = 13
_GRID = list(zip(chroma.ORIGIN.tolist(), chroma.STEP.tolist(), (chroma.COLUMNS, chroma.ROWS), strict=True))


def to_chroma(rgb: Tensor) -> Tensor:
    """Colours (batch, 3, ...) to (batch, 2, places)."""
    return AXES @ rgb.log().flatten(2)


def corners(places: Tensor, weights: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """The four nodes around each place, and their bilinear shares of the weights (batch, sets, places)."""
    across, down = (
        ((places[:, axis : axis + 1] - origin) / step).clamp(0.0, size - 1.001)
        for axis, (origin, step, size) in enumerate(_GRID)
    )
    left, top = across.floor(), down.floor()
    corner = (top * chroma.COLUMNS + left).long()
    lower = weights * (down - top)
    for offset, row in ((0, weights - lower), (chroma.COLUMNS, lower)):
        right = row * (across - left)
        yield (corner + offset).expand_as(row), row - right
        yield (corner + offset + 1).expand_as(row), right


def histogram(places: Tensor, weights: Tensor) -> Tensor:
    """Spread each set of weights (batch, sets, ...) over the grid, to a sum of 1."""
    weights = weights.flatten(2)
    result = weights.new_zeros(weights.shape[0], weights.shape[1], len(NODES))
    for nodes, shares in corners(places, weights / (weights.sum(2, keepdim=True) + 1e-9)):
        result.scatter_add_(2, nodes, shares)
    return result


def histograms(rgb: Tensor, usable: Tensor) -> Tensor:
    """(batch, COUNT, rows, columns), of pictures (batch, 3, h, w) and their masks (batch, 1, h, w)."""
    rgb = (rgb / mean_level(rgb.mean(1, keepdim=True), usable)).clamp(1e-3, 1e4)
    level = rgb.mean(1, keepdim=True)
    left, right, above, below = neighbours(usable)
    inside = usable * left * right * above * below

    left, right, above, below = neighbours(rgb)
    edge = ((left - rgb).abs() + (right - rgb).abs() + (above - rgb).abs() + (below - rgb).abs()) / 4 + 1e-4
    strength = edge.mean(1, keepdim=True)
    contrast = strength / (level + strength)
    peak = rgb - (left + right + above + below) / 4  # a gloss adds the light's own colour to a surface's
    gloss = inside * peak.amin(1, keepdim=True).clamp(min=0.0)

    colors, edge_colors = to_chroma(rgb), to_chroma(edge)
    # An edge of the surface's own colour is one of shading.
    shading = inside * contrast / ((colors - edge_colors).square().sum(1).view_as(usable) + 0.003)
    smooth = inside * (-12 * contrast).exp() * level.sqrt()
    by_color = [usable, usable * level, usable * level**3, smooth, shading, gloss]
    by_color.append((1 - usable) * level * (rgb.amax(1, keepdim=True) > 0.05))  # clipped or pure, not black
    sets = [
        histogram(colors, torch.cat(by_color, 1)),
        histogram(edge_colors, torch.cat([inside * contrast, inside * strength], 1)),
        histogram(to_chroma(peak.abs() + 1e-4), gloss),
        _of_regions(functional.max_pool2d(rgb * usable, 8, 4)),
        _of_regions(functional.max_pool2d(rgb, rgb.shape[2] // 2, rgb.shape[2] // 4)),
        _of_regions(functional.avg_pool2d(edge * inside, 8, 4)),
    ]
    return (200 * torch.cat(sets, 1) + 1e-3).sqrt().view(-1, COUNT, chroma.ROWS, chroma.COLUMNS)


def _of_regions(colors: Tensor) -> Tensor:
    """Brightest values and mean edges are the classic estimates, here of each part of the picture."""
    return histogram(to_chroma(colors + 1e-5), colors.mean(1, keepdim=True))


def neighbours(planes: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    padded = functional.pad(planes, (1, 1, 1, 1), "replicate")
    return padded[..., 1:-1, :-2], padded[..., 1:-1, 2:], padded[..., :-2, 1:-1], padded[..., 2:, 1:-1]
