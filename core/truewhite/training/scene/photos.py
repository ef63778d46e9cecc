"""The photos that the scene model learns from, and random batches of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple, get_args

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from truewhite.color import Array
from truewhite.estimation.sample import THUMBNAIL
from truewhite.training.histograms import AXES
from truewhite.training.photos import transform
from truewhite.training.random_draws import random_subset, sometimes, uniform
from truewhite.training.scene import casts
from truewhite.training.scene.backbone import Backbone
from truewhite.training.scene.casts import each
from truewhite.training.scene.colors import cast_between, decode, luminance

Label = Literal["good", "meant", "cast", "sea"]
"""Its colour is right; it is tinted on purpose, like a sunset; it has a cast; or it is an edited dive."""
_LABELS: tuple[Label, ...] = get_args(Label)
_AT_ONCE = 8  # views; more would not fit the processor's cache


class TrainingPhoto(NamedTuple):
    pixels: Array  # (THUMBNAIL, THUMBNAIL, 3) in 8-bit sRGB
    label: Label = "good"
    weight: float = 1  # how often it is drawn
    views: int = 4  # the whole frame, and then crops of it


@dataclass(frozen=True, eq=False)
class Views:
    colors: Tensor  # (views, 3, THUMBNAIL / 4, THUMBNAIL / 4), in linear sRGB
    features: list[Tensor]
    chances: Tensor  # (labels, views)


@dataclass(frozen=True, eq=False)
class SceneBatch:
    shown: Tensor  # (batch, 3, THUMBNAIL / 8, THUMBNAIL / 8), in linear sRGB
    features: list[Tensor]
    right: Tensor
    light: Tensor  # (batch, 2), as chroma
    has_cast: Tensor  # (batch,), from 0 to 1
    trust: Tensor  # (batch,): how much `right` and `light` count


@torch.no_grad()
def views_of(photos: Sequence[TrainingPhoto], backbone: Backbone) -> Views:
    order = [(photo, number) for photo in photos for number in range(photo.views)]
    stores: list[Tensor] = []
    for start in range(0, len(order), _AT_ONCE):
        pictures = torch.cat(
            [view_of(photo.pixels, number) for photo, number in order[start : start + _AT_ONCE]]
        )
        # A cast changes how bright each colour is in grey, and the model must not read the cast from that.
        greyed = (pictures * (0.3 * torch.randn(len(pictures), 3, 1, 1)).exp()).clamp(max=1.2)
        greyed = greyed.contiguous(memory_format=torch.channels_last)
        parts = [functional.avg_pool2d(decode(pictures), 4), *backbone(greyed)]
        stores = stores or [torch.empty(len(order), *part.shape[1:], dtype=torch.half) for part in parts]
        for store, part in zip(stores, parts, strict=True):
            store[start : start + _AT_ONCE] = part
    chances = [
        [(photo.label == label) * photo.weight / photo.views for photo, _ in order] for label in _LABELS
    ]
    return Views(stores[0], stores[1:], with_vivid_as_meant(torch.tensor(chances), stores[0]))


def with_vivid_as_meant(chances: Tensor, colors: Tensor) -> Tensor:
    """A frame full of petals or leaves looks like a strong cast, and in real life it seldom has one."""
    mean = colors.mean((2, 3), dtype=torch.float32)
    purity = 1 - mean.amin(1) / (mean.amax(1) + 1e-3)
    vivid = chances[_LABELS.index("good")] * ((purity - 0.72) / 0.12).clamp(0, 1)
    chances[_LABELS.index("good")] -= 0.7 * vivid
    chances[_LABELS.index("meant")] += 3 * vivid
    return chances


def view_of(pixels: Array, number: int) -> Tensor:
    picture = torch.from_numpy(np.array(pixels)).permute(2, 0, 1)[None] / 255
    if not number:
        return picture
    height, width = (THUMBNAIL * uniform(0.5, 0.95, 1) * uniform(0.85, 1.05, 2)).long().tolist()
    top, left = (int(torch.randint(THUMBNAIL - size + 1, ())) for size in (height, width))
    picture = picture[..., top : top + height, left : left + width]
    picture = picture.flip(3) if number % 2 else picture
    picture = picture.mT if torch.rand(()) < 0.04 else picture  # a photo that has lost its orientation
    return functional.interpolate(picture, THUMBNAIL, mode="bicubic").clamp(0, 1)


def scene_batch(views: Views, presets: Tensor | None, count: int) -> SceneBatch:
    """Without `presets`, simulated cameras take their share. A label that no photo has is left out."""
    by_preset = casts.by_camera if presets is None else partial(casts.by_preset, presets=presets)
    # Each kind: its share, the photos it starts from, what is done to them, `has_cast` and `trust`.
    kinds: list[tuple[float, Label, Callable[[Tensor], casts.Pairs], float, float]] = [
        (0.245, "good", casts.untouched, 0, 0.4),
        (0.285, "good", casts.by_camera, 1, 1),
        (0.1, "good", by_preset, 1, 1),
        (0.1, "good", casts.by_editor, 1, 1),
        (0.03, "good", casts.under_water, 1, 1),
        (0.06, "sea", casts.under_water, 1, 1),
        (0.015, "sea", casts.untouched, 0, 0.4),
        (0.015, "good", casts.toned, 0, 0),
        (0.1, "meant", _varied, 0, 0),
        (0.05, "cast", _varied, 1, 0),
    ]
    parts = []
    for share, label, spoil, has_cast, trust in kinds:
        if (chances := views.chances[_LABELS.index(label)]).any():
            chosen = draw_by_chance(chances, max(1, round(share * count)))
            colors, *features = (
                store.index_select(0, chosen).float() for store in (views.colors, *views.features)
            )
            if label == "good":
                join_scenes([colors, *features])
            ones = torch.ones(len(chosen))
            parts.append((*spoil(restyled(colors)), has_cast * ones, trust * ones, *features))
    shown, right, has_casts, trusts, *features = map(torch.cat, zip(*parts, strict=True))
    shown, right = functional.avg_pool2d(shown, 2), functional.avg_pool2d(right, 2)
    shown = (shown + 0.002 * each(0, 1, shown) ** 3 * torch.rand_like(shown)).clamp(0, 1)
    light = cast_between(shown, right)
    is_visible = torch.where(trusts > 0, (light.norm(dim=1) / 0.08).clamp(max=1), 1)
    return SceneBatch(shown, features, right, light, has_casts * is_visible, trusts)


def draw_by_chance(chances: Tensor, count: int) -> Tensor:
    totals = chances.cumsum(0)
    return torch.searchsorted(totals, torch.rand(count) * totals[-1], right=True).clamp(max=len(totals) - 1)


def join_scenes(maps: list[Tensor]) -> None:
    """Give some views a strip of another, so that no photo can be learned by heart."""
    target = random_subset(0.25, len(maps[0]))
    source, edge = (target + 1) % len(maps[0]), uniform(0.15, 0.5, len(target), 1, 1, 1)
    is_left = torch.rand_like(edge) < 0.5
    for planes in maps:
        across = (torch.arange(planes.shape[3]) + 0.5) / planes.shape[3]
        strip = torch.where(is_left, across, 1 - across) < edge
        planes[target] = torch.where(strip, planes.index_select(0, source), planes.index_select(0, target))


def restyled(colors: Tensor) -> Tensor:
    """In another camera's or editor's style, and now and then with its vivid things in other colours."""
    roots = colors.sqrt().flatten(2)
    level, tints = roots.mean(1, keepdim=True), AXES @ roots
    vivid = ((tints.square().sum(1, keepdim=True).sqrt() / (level + 0.05) - 0.35) / 0.3).clamp(0, 1)
    turn = (
        0.07 * torch.randn(len(colors), 1, 1)
        + sometimes(0.12, 1.5 * torch.randn(len(colors), 1, 1), 0.0) * vivid
    )
    tints = turn.cos() * tints + turn.sin() * torch.stack([-tints[:, 1], tints[:, 0]], 1)
    tints *= sometimes(0.6, uniform(0.8, 1.2, len(colors), 1, 1), 1.0)
    styled = (level + AXES.T @ tints).clamp(1e-3, 1).view_as(colors)
    gamma = 2 * sometimes(0.6, each(0.85, 1.18, colors), 1.0)
    return styled**gamma * sometimes(0.3, each(0.4, 1, colors), 1.0)


def _varied(colors: Tensor) -> casts.Pairs:
    """A little warmer or colder, which makes few sunsets into many."""
    gains = ((torch.randn(len(colors), 2) * torch.tensor([0.12, 0.03])) @ AXES).exp()
    tinted = transform(torch.diag_embed(gains), colors)
    return casts.untouched((tinted * luminance(colors) / luminance(tinted)).clamp(0, 1))
