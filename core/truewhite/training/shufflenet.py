"""The improved ShuffleNetV2 of Yang and Zhang (J. Shenyang University 35(3), 2023).

The paper's pictures are 224 pixels a side and ours 64, so the max pooling has a stride of 1, not 2. With so
few pixels and no pretraining, the network learns better by correcting a first guess than from plain RGB.
"""

import math
from collections.abc import Collection, Iterator
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from truewhite.training.learner import Draw, Learner, degrees_between, mean_level
from truewhite.training.optimizer import Optimizer


class _Attention(nn.Module):
    """Efficient channel attention (Wang et al. 2020): each channel is weighed by its neighbours' means."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        size = int((math.log2(channels) + 1) / 2) | 1
        self.across = nn.Conv1d(1, 1, size, padding=size // 2, bias=False)

    def forward(self, planes: Tensor) -> Tensor:
        weights: Tensor = self.across(planes.mean((2, 3))[:, None]).sigmoid()
        return planes * weights[:, 0, :, None, None]


def _mixing(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


def _depthwise(channels: int, stride: int) -> list[nn.Module]:
    return [
        nn.Conv2d(channels, channels, 3, stride, 1, groups=channels, bias=False),
        nn.BatchNorm2d(channels),
    ]


class _Unit(nn.Module):
    """Halves the size if it widens the planes. If not, half of the channels pass untouched."""

    def __init__(self, inputs: int, outputs: int, attends: bool) -> None:
        super().__init__()
        half, shrinks = outputs // 2, inputs != outputs
        self.side = nn.Sequential(*_depthwise(inputs, 2), *_mixing(inputs, half)) if shrinks else None
        self.main = nn.Sequential(
            *_mixing(inputs if shrinks else half, half),
            *_depthwise(half, 2 if shrinks else 1),
            *_mixing(half, half),
            _Attention(half) if attends else nn.Identity(),
        )

    def forward(self, planes: Tensor) -> Tensor:
        side, main = planes.chunk(2, 1) if self.side is None else (self.side(planes), planes)
        # Shuffling two groups interleaves them, which is cheapest with the channels last.
        pairs = torch.stack([part.permute(0, 2, 3, 1) for part in (side, self.main(main))], 4)
        return pairs.flatten(3).permute(0, 3, 1, 2)


class ShuffleNet(Learner):
    OUTPUTS = ("light", "confidence")

    def __init__(self, variants: Collection[str] = ()) -> None:
        super().__init__()
        self.is_plain = "plain-input" in variants
        widths = (24, 48, 48, 96, 96)
        self.layers = nn.Sequential(
            nn.Conv2d(3 if self.is_plain else 6, widths[0], 3, 2, padding=1, bias=False),
            nn.BatchNorm2d(widths[0]),
            nn.ReLU() if "no-hard-sigmoid" in variants else nn.Hardsigmoid(),
            nn.MaxPool2d(3, 1, 1),
            *(_Unit(a, b, "no-eca" not in variants) for a, b in pairwise(widths)),
            nn.Conv2d(widths[-1], 64, 6, padding=2),
            nn.ReLU(inplace=True),
            nn.Conv2d(64, 4, 1),
        )
        with torch.no_grad():
            self.get_parameter("layers.1.weight").fill_(3)  # wide enough to reach the hard sigmoid's bends
            self.get_parameter(f"layers.{len(self.layers) - 1}.weight").mul_(0.1)

    def forward(self, rgb: Tensor, usable: Tensor, has_matrix: Tensor) -> tuple[Tensor, Tensor]:
        """The light (batch, 3), and each region's share in it (batch, rows, columns)."""
        rgb = (rgb / mean_level(rgb.mean(1, keepdim=True), usable)).clamp(1e-3, 1e3)
        if self.is_plain:
            first, planes = torch.ones_like(rgb[..., :1, :1]), (rgb * usable) ** (1 / 2.2)
        else:
            first = _grey_edge(rgb, usable)
            roots, logs = (rgb / first).sqrt(), first.log()
            level = roots.mean(1, keepdim=True)
            colors = (4 * (roots - level) + 0.6 * (level - 1)) * usable
            planes = torch.cat([colors, (logs - logs.mean(1, keepdim=True)).expand_as(colors)], 1)
        found = self.layers(planes.contiguous(memory_format=torch.channels_last))
        confidence = found[:, 0].flatten(1).softmax(1).view_as(found[:, 0])
        local = functional.normalize((0.2 * found[:, 1:]).exp() * first, dim=1)
        return (local * confidence[:, None]).sum((2, 3)), confidence

    def optimizer(self) -> Optimizer:
        return Optimizer(self, rate=0.002, muon=False)

    def losses(self, draw: Draw) -> Iterator[tuple[Tensor, Tensor]]:
        batch = draw(32)
        error = degrees_between(self(batch.rgb, batch.usable, batch.has_matrix)[0], batch.light).mean()
        yield error, error


def _grey_edge(rgb: Tensor, usable: Tensor) -> Tensor:
    """(batch, 3, 1, 1), with a mean of 1. The colours count a little too, for a picture with no edges."""
    here, inside = rgb[..., 1:, 1:], usable[..., 1:, 1:] * usable[..., :-1, 1:] * usable[..., 1:, :-1]
    edges = (here - rgb[..., :-1, 1:]).square() + (here - rgb[..., 1:, :-1]).square()
    light = mean_level(edges + 0.02 * here.square(), inside).sqrt()
    return light / light.mean(1, keepdim=True)
