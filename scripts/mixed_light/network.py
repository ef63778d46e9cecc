"""The mixed-light model: a small U-Net on a picture's colours and on what the scene model saw in it."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from scripts.mixed_light.batches import MixedBatch
from truewhite.estimation.model import FEATURES
from truewhite.training.histograms import AXES
from truewhite.training.learner import Learner, steady_then_falling
from truewhite.training.optimizer import Optimizer
from truewhite.training.photos import transform
from truewhite.training.scene.backbone import CHANNELS
from truewhite.training.scene.colors import FROM_CAMERA, TO_CAMERA, blown, encode, luminance
from truewhite.training.scene.voting import Scalers

BATCH = 32
_WIDTHS = (24, 40, 64, 96)  # at each level, which has half the side of the one before
_CLUES = 20


def _layer(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


def _mixed(matrix: Tensor, planes: Tensor) -> Tensor:
    return functional.conv2d(planes, matrix[..., None, None])


class _Context(nn.Module):
    """Tells each place about the whole picture."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.sum_up = nn.Sequential(nn.Conv2d(2 * width, width, 1), nn.SiLU(), nn.Conv2d(width, width, 1))
        self.think = _layer(width, width)

    def forward(self, planes: Tensor) -> Tensor:
        planes = planes + self.sum_up(_pooled(planes))
        result: Tensor = planes + self.think(planes)
        return result


def _pooled(planes: Tensor) -> Tensor:
    return torch.cat(
        [planes.mean((2, 3), keepdim=True), 0.3 * functional.max_pool2d(planes, planes.shape[2:])], 1
    )


class MixedLightNetwork(Learner):
    INPUTS = ("colors", "greys", *FEATURES)
    OUTPUTS = ("lights", "mixed_odds")

    def __init__(self, widths: tuple[int, ...] = _WIDTHS) -> None:
        super().__init__()
        pairs = list(pairwise(widths))
        self.scalers = Scalers()
        self.start = nn.Sequential(nn.Conv2d(_CLUES, widths[0], 1), nn.ReLU(), _layer(widths[0], widths[0]))
        self.downs = nn.ModuleList(_layer(fine, coarse, stride=2) for fine, coarse in pairs)
        self.from_features = nn.ModuleList(
            nn.Conv2d(*pair, 1) for pair in zip(CHANNELS, widths[1:], strict=True)
        )
        self.on_way_down = nn.ModuleList(_Context(width) for width in widths[1:])
        self.ups = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairs)
        self.on_way_up = nn.ModuleList(_Context(width) for width in widths[:-1])
        self.to_lights = nn.Conv2d(widths[0], 3, 1)
        self.to_odds = nn.Sequential(nn.Conv2d(2 * sum(widths[1:]), 64, 1), nn.SiLU(), nn.Conv2d(64, 1, 1))

    def forward(self, colors: Tensor, greys: Tensor, *features: Tensor) -> tuple[Tensor, Tensor]:
        """The light's chroma at each place of the linear sRGB `colors`, and the log-odds of two lights."""
        chroma = _mixed(AXES, (_mixed(TO_CAMERA, colors) + 0.002).log())
        middle = greys[..., 2:].mean(1)[..., None, None]
        levels = [self.start(_clues(colors, chroma, greys).contiguous(memory_format=torch.channels_last))]
        for number, planes in enumerate(self.scalers(features)):
            kept = functional.dropout2d(planes, 0.2, self.training)
            planes = self.downs[number](levels[-1]) + self.from_features[number](kept) / 2
            levels.append(self.on_way_down[number](planes))
        summaries = []
        for number in reversed(range(len(features))):
            summaries.append(_pooled(levels[number + 1]))
            coarse = functional.interpolate(
                self.ups[number](levels[number + 1]), levels[number].shape[2:], mode="bilinear"
            )
            levels[number] = self.on_way_up[number](levels[number] + coarse)
        # The colour of a grey thing is that of its light.
        offset, greyness = self.to_lights(levels[0]).split([2, 1], 1)
        lights = middle + 0.1 * offset + torch.sigmoid(greyness - 1) * (chroma - middle)
        return lights, self.to_odds(torch.cat(summaries, 1)).flatten()

    def prepare(self, draw: Callable[[int], Any]) -> None:
        self.scalers.fit(draw(512).features)

    def examples(self, batch: MixedBatch) -> list[tuple[Tensor, ...]]:
        return list(
            zip(*(each.split(1) for each in (batch.shown, batch.greys, *batch.features)), strict=True)
        )

    def optimizer(self) -> Optimizer:
        return Optimizer(self, rate=0.01, muon=True, filter_decay=0.05)

    def rate_factor(self, step: int, steps: int) -> float:
        return steady_then_falling(step, steps)

    def losses(self, draw: Callable[[int], MixedBatch]) -> Iterator[tuple[Tensor, Tensor]]:
        batch = draw(BATCH)
        lights, odds = self(batch.shown, batch.greys, *batch.features)
        lights = lights.contiguous()
        gains = (-AXES.T @ lights.flatten(2)).exp().view_as(batch.shown)
        found = transform(FROM_CAMERA, transform(TO_CAMERA, batch.shown) * gains).clamp(min=0)
        found = found * (luminance(batch.shown) / (luminance(found) + 1e-4)).detach()
        found, right = (_direction(encode(each) + 0.02) for each in (found, batch.right))
        weights = (1 - blown(batch.shown)[:, 0]) * (batch.right.amax(1) / 0.03).clamp(max=1)
        weights = weights * (0.3 + 0.9 * batch.is_mixed)[:, None, None]  # the map of one light is seldom used
        degrees = (((found - right).square().sum(1) + 1e-6).sqrt() * weights).mean().rad2deg()
        miss = (((lights - batch.lights).square().sum(1) + 1e-5).sqrt() * weights).mean()
        unclicked = batch.greys[:, 0, 0] == 0
        surprise = functional.binary_cross_entropy_with_logits(odds, batch.is_mixed, unclicked.float())
        yield degrees + 10 * miss + 2 * surprise, degrees


def _direction(colors: Tensor) -> Tensor:
    return colors * colors.square().sum(1, keepdim=True).rsqrt()


def _clues(colors: Tensor, chroma: Tensor, greys: Tensor) -> Tensor:
    """_CLUES planes. Those that tell of the user's two clicks are zero where there are none."""
    side, level = colors.shape[2], (luminance(colors) + 0.004).log()
    around = functional.avg_pool2d(chroma, 3, 1, 1, count_include_pad=False)
    own = [
        (2 * chroma).tanh() * 2,
        (8 * chroma).tanh(),
        (4 * (chroma - chroma.mean((2, 3), keepdim=True))).tanh(),
    ]
    own += [(12 * (chroma - around)).tanh(), level / 2 + 1, blown(colors)]

    places, lights = greys[..., None, None].split(2, 2)
    steps = (torch.arange(side) + 0.5) / side
    squares = (steps - places[:, :, 0]).square() + (steps[:, None] - places[:, :, 1]).square()
    is_clicked, middle, half = (
        (places[:, :1, 0] > 0).float(),
        lights.mean(1),
        (lights[:, 1] - lights[:, 0]) / 2,
    )
    offset = chroma - middle
    along = (offset * half).sum(1, keepdim=True) / (half.square().sum(1, keepdim=True) + 1e-3)
    aside = (offset - along.clamp(-1, 1) * half).square().sum(1, keepdim=True)
    nearness = [2 * (-squares / reach**2).exp().diff(dim=1) for reach in (0.1, 0.4)]
    clicked = [
        (4 * offset).tanh(),
        4 * half.abs().expand_as(chroma),
        2 * (-60 * aside).exp(),
        torch.ones_like(level),
    ]
    clicked += [(5 * half * each).tanh() for each in nearness]
    return torch.cat([*own, torch.cat(clicked, 1) * is_clicked], 1)
