"""Random batches of faded scans."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from scripts.faded.fading import faded_scan
from truewhite.estimation.faded import CELL, DOT_STEP
from truewhite.training.random_draws import sometimes
from truewhite.training.scene.backbone import Backbone
from truewhite.training.scene.colors import decode, luminance
from truewhite.training.scene.photos import TrainingPhoto, Views, draw_by_chance, view_of

_AT_ONCE = 8


@dataclass(frozen=True, eq=False)
class FadedBatch:
    cells: Tensor  # (batch, 3, side, side), in encoded sRGB
    dots: Tensor  # (batch, 3, places)
    features: list[Tensor]
    right: Tensor  # the cells before they faded, in linear sRGB


@torch.no_grad()
def views_for_fading(photos: Sequence[TrainingPhoto], backbone: Backbone) -> Views:
    """Their colours are (views, 3, cells and then dots, 1)."""
    order = [(photo, number) for photo in photos for number in range(photo.views)]
    parts = []
    for start in range(0, len(order), _AT_ONCE):
        pictures = torch.cat(
            [view_of(photo.pixels, number) for photo, number in order[start : start + _AT_ONCE]]
        )
        cells, dots = functional.avg_pool2d(pictures, CELL), pictures[..., 2::DOT_STEP, 2::DOT_STEP]
        colors = decode(torch.cat([cells.flatten(2), dots.flatten(2)], 2))[..., None]
        # The features are of another fading than the colours will get, so they cannot give that away.
        faded = faded_scan(decode(pictures).flatten(2)).view_as(pictures)
        parts.append(
            [part.half() for part in (colors, *backbone(faded.contiguous(memory_format=torch.channels_last)))]
        )
    colors, *features = map(torch.cat, zip(*parts, strict=True))
    return Views(colors, features, torch.tensor([[photo.weight / photo.views for photo, _ in order]]))


def faded_batch(views: Views, count: int) -> FadedBatch:
    chosen = draw_by_chance(views.chances[0], count)
    right, *features = (store[chosen].float() for store in (views.colors, *views.features))
    features = [
        sometimes(0.75, planes, planes.roll(1, 0)) for planes in features
    ]  # now and then another photo's
    # Slightly other colours each time, so that no photo can be learned by heart.
    right = (
        right + right * (1 - right) * (0.04 * torch.randn(count, 3, 1, 1) + 0.1 * torch.randn(count, 1, 1, 1))
    ).clamp(0, 1)
    right = sometimes(0.05, luminance(right), right)[..., 0]
    scan, side = faded_scan(right), features[0].shape[2]
    cells, right = (each[..., : side * side].unflatten(2, (side, side)) for each in (scan, right))
    return FadedBatch(cells, scan[..., side * side :], features, right)
