"""Batches of RAW scenes. Half are labelled photos. The others are finished photos, taken back to a sensor."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from truewhite.estimation.raw_thumbnail import developed_for_daylight, thumbnail_of
from truewhite.estimation.sample import THUMBNAIL
from truewhite.labelled.sets import LabelledPhoto
from truewhite.training.histograms import AXES, neighbours
from truewhite.training.photos import Photos, random_camera_matrices, transform
from truewhite.training.random_draws import sometimes, uniform
from truewhite.training.scene.backbone import Backbone
from truewhite.training.scene.casts import each
from truewhite.training.scene.colors import LUMINANCE, TO_CAMERA, decode
from truewhite.training.scene.photos import TrainingPhoto, draw_by_chance, join_scenes, view_of
from truewhite.training.sensor import random_lighting, unknown_gains

_TRUST_IN_FINISHED = 0.7  # their white is only about right
_NOISY = 0.1  # of their views
_WARM = 0.35  # in chroma, about 4000 K
_View = tuple[Tensor, Tensor]  # the picture for the backbone; linear colours, and which are usable


@dataclass(frozen=True, eq=False)
class Scenes:
    """Each store has the views' usable colours at a quarter of the size, and then the backbone's features."""

    photos: Photos
    labelled: list[Tensor]  # two views of each photo, in the working space
    finished: list[Tensor]  # in linear sRGB
    chances_of_finished: Tensor


@dataclass(frozen=True, eq=False)
class RawBatch:
    planes: Tensor  # (batch, 4, THUMBNAIL / 8, THUMBNAIL / 8), as `RawVoting` takes them
    features: list[Tensor]
    has_matrix: Tensor
    light: Tensor  # (batch, 3)
    trust: Tensor


def labelled_views(photos: Sequence[LabelledPhoto]) -> Iterator[_View]:
    """The whole frame, and a mirrored crop."""
    rng = np.random.default_rng(0)
    for photo in photos:
        whole, shape = photo.sample, np.array(photo.sample.usable.shape)
        height, width = (shape * rng.uniform(0.6, 0.95) * rng.uniform(0.9, 1.05, 2)).astype(int)
        top, left = rng.integers(shape + 1 - (height, width))
        rgb, usable = (x[top : top + height, left : left + width][:, ::-1] for x in (whole.rgb, whole.usable))
        for sample in (whole, replace(whole, rgb=rgb, usable=usable, thumbnail=None)):
            thumbnail = thumbnail_of(sample)
            picture, planes = (
                torch.from_numpy(x).permute(2, 0, 1) for x in (developed_for_daylight(thumbnail), thumbnail)
            )
            yield picture[None], planes[None]


def finished_views(photos: Sequence[TrainingPhoto]) -> Iterator[_View]:
    for photo in photos:
        for number in range(photo.views):
            picture = view_of(photo.pixels, number)
            seen = linear = decode(picture)
            if torch.rand(()) < 0.35:  # as coarse as the labelled photos, or sharpness would tell them apart
                coarse = functional.interpolate(linear, int(torch.randint(44, 80, ())), mode="nearest-exact")
                seen = functional.interpolate(coarse, THUMBNAIL, mode="bilinear")
            if torch.rand(()) < _NOISY:
                seen = seen + each(0.02, 0.1, seen) * seen.sqrt() * torch.randn_like(seen)
            seen = (seen * (0.5 * torch.randn(1, 3, 1, 1)).exp() * each(0.5, 1, seen)).clamp(1e-5, 1)
            yield (
                seen ** (1 / each(2.2, 2.9, seen)),
                torch.cat([linear, picture.amax(1, keepdim=True) < 0.98], 1),
            )


@torch.no_grad()
def stored(views: Iterable[_View], backbone: Backbone) -> list[Tensor]:
    parts = []
    for some in batched(views, 8, strict=False):
        pictures, planes = map(torch.cat, zip(*some, strict=True))
        planes[:, :3] *= planes[:, 3:]
        features = backbone(pictures.contiguous(memory_format=torch.channels_last))
        parts.append([x.half().contiguous() for x in (functional.avg_pool2d(planes, 4), *features)])
    return [torch.cat(store) for store in zip(*parts, strict=True)]


def raw_batch(scenes: Scenes, count: int) -> RawBatch:
    photos, half = scenes.photos, count // 2
    chosen, finished = photos.draw(half), draw_by_chance(scenes.chances_of_finished, half)
    views = 2 * chosen + torch.randint(2, (half,))
    planes, *features = (
        torch.cat([first.index_select(0, views), second.index_select(0, finished)]).float()
        for first, second in zip(scenes.labelled, scenes.finished, strict=True)
    )
    planes[:half, :3] /= (photos.lights * photos.offsets)[chosen, :, None, None]
    planes[half:] = _unrendered(planes[half:])
    planes[:, :3] /= planes[:, :3].mean((1, 2, 3), keepdim=True) + 1e-6
    join_scenes([planes, *features])

    # People are indoors more often than the labelled scenes are.
    warm = draw_by_chance(photos.chances * (photos.lights.log() @ AXES[0] > _WARM), half)
    lights = photos.lights[torch.cat([chosen, sometimes(0.25, warm, photos.draw(half))])]
    has_matrix = torch.rand(count) > 0.08
    gains = torch.where(has_matrix[:, None], (0.045 * torch.randn(count, 3)).exp(), unknown_gains(count))
    matrices = gains[..., None] * random_lighting(photos, lights) @ random_camera_matrices(0.04, count)

    rgb = _with_flaws(transform(matrices, planes[:, :3]).clamp(min=0))
    top = rgb.amax(1, keepdim=True)
    is_clipped = top > sometimes(0.2, each(2, 5, rgb), 1e9) * top.mean((2, 3), keepdim=True)
    planes = functional.avg_pool2d(torch.cat([rgb, planes[:, 3:]], 1) * ~is_clipped, 2)
    trust = torch.tensor([1, _TRUST_IN_FINISHED]).repeat_interleave(half)
    return RawBatch(planes, features, has_matrix.float(), matrices.sum(2).clamp(min=1e-3), trust)


def _with_flaws(rgb: Tensor) -> Tensor:
    """Noise, and fringes as from a lens or a mosaic. Without them, the least of either misleads it."""
    left, right, above, below = neighbours(rgb)
    across, down = sometimes(0.5, 0.08 * torch.randn(len(rgb), 6, 1, 1), 0.0).chunk(2, 1)
    rgb = (rgb + across * (right - left) / 2 + down * (below - above) / 2).maximum(rgb / 2)
    mean = rgb.mean((1, 2, 3), keepdim=True)
    noise = sometimes(0.4, each(0, 0.05, rgb), 0.0) * (mean * rgb).sqrt() * torch.randn_like(rgb)
    return (rgb + noise).clamp(min=0)


def _unrendered(planes: Tensor) -> Tensor:
    """Undo a guess at the camera's tone curve and saturation."""
    usable = planes[:, 3:]
    shown = (planes[:, :3] / usable.clamp(min=1e-3)).clamp(0, 1)
    shoulder, contrast = each(0, 2, shown), each(1, 1.4, shown)
    scene = (shown / (1 + shoulder - shoulder * shown)).clamp(min=1e-6) ** (1 / contrast)
    saturation = LUMINANCE + uniform(0.8, 1.1, len(planes), 1, 1) * (torch.eye(3) - LUMINANCE)
    return torch.cat([transform(TO_CAMERA @ saturation, scene) * usable, usable], 1)
