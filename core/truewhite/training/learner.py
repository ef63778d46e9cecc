"""What the training run asks of a model, and the losses that several models share."""

import math
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from truewhite.estimation import model
from truewhite.estimation.sample import GRID
from truewhite.training.optimizer import Optimizer
from truewhite.training.photos import Batch

Draw = Callable[[int], Batch]
"""Gives a random batch of that many photos."""


class Learner(nn.Module):
    """Its `forward` takes the INPUTS, and gives the OUTPUTS."""

    INPUTS: ClassVar[tuple[str, ...]] = model.INPUTS
    OUTPUTS: ClassVar[tuple[str, ...]] = ("light",)
    STOPS_EARLY: ClassVar[bool] = False
    FINE_TUNING_RATE_FACTOR: ClassVar[float] = 0.3
    frames = 1

    def prepare(self, draw: Draw) -> None:
        """Before a run from scratch, set whatever is counted or measured rather than learned."""

    def examples(self, batch: Any) -> list[tuple[Tensor, ...]]:
        """The INPUTS for each photo of a batch, as they are in use."""
        rgb, usable = (nn.functional.interpolate(planes, GRID) for planes in (batch.rgb, batch.usable))
        rgb = rgb.repeat(1, self.frames, 1, 1)
        return list(zip(rgb.split(1), usable.split(1), batch.has_matrix.split(1), strict=True))

    def optimizer(self) -> Optimizer:
        raise NotImplementedError

    def rate_factor(self, step: int, steps: int) -> float:
        """The share of the full learning rate: half a cosine, after a short warm-up."""
        return min(warm_up(step, steps), 1) * (1 + math.cos(math.pi * step / steps)) / 2

    def losses(self, draw: Callable[[int], Any]) -> Iterator[tuple[Tensor, Tensor]]:
        """The losses of one step, each with its batch's mean error in degrees."""
        raise NotImplementedError


def warm_up(step: int, steps: int) -> float:
    """Rises to 1 in 30 steps, or in a tenth of a short run, which would otherwise end before it got there."""
    return (step + 1) / min(30, math.ceil(steps / 10))


def steady_then_falling(step: int, steps: int) -> float:
    """A `rate_factor` for the models that build on the scene's features. It falls for the last 70%."""
    return 0.3 * min(warm_up(step, steps), 1, (1 - step / steps) / 0.7)


def degrees_between(found: Tensor, light: Tensor) -> Tensor:
    """The angle between two lights. Unlike the arc cosine, this formula has a finite slope at 0."""
    return torch.atan2(torch.linalg.cross(found, light).norm(dim=-1), (found * light).sum(-1)).rad2deg()


def mean_level(levels: Tensor, usable: Tensor) -> Tensor:
    """The mean of the usable pixels in each plane (batch, planes, height, width), to remove exposure."""
    total = (levels * usable).sum((2, 3), keepdim=True)
    return (total / (usable.sum((2, 3), keepdim=True) + 1e-6)).clamp(min=1e-9)
