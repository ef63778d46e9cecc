"""The sensor model as it ships: the histograms' networks, and one that weighs colours by what they show."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from scripts.raw_scene.photos import RawBatch
from truewhite.estimation import model
from truewhite.estimation.sample import GRID, THUMBNAIL
from truewhite.training.histograms import AXES
from truewhite.training.learner import degrees_between, steady_then_falling
from truewhite.training.network import Network
from truewhite.training.optimizer import Optimizer
from truewhite.training.scene.cells import Cells, cells_of
from truewhite.training.scene.voting import SUMMARY, Scalers, Voting, surprise

_BATCH = 64
_VOTERS = 160  # of the 484 cells, in training: a step takes two thirds of the time


class RawVoting(Voting):
    def __init__(self) -> None:
        super().__init__(clues=21, width=64, answers=2)
        self.scalers = Scalers()
        self.without_matrix = nn.Parameter(torch.zeros(1, SUMMARY))

    def forward(
        self, planes: Tensor, features: list[Tensor], has_matrix: Tensor
    ) -> tuple[list[Tensor], Tensor]:
        """Each stage's light, and the log of its spread.

        `planes` are each cell's colour times its usable share, and that share.
        """
        colors, usable = planes[:, :3], planes[:, 3:]
        mean = colors.mean((2, 3), keepdim=True) / (usable.mean((2, 3), keepdim=True) + 1e-6) + 1e-6
        balanced = 0.2 * (colors / mean + 0.02) / (usable + 0.02)  # an unusable cell takes the mean colour
        cells = cells_of(
            balanced, [3 * balanced.clamp(max=2).sqrt() - 1.3, 3 * (1 - usable), 3 * (usable < 0.05)]
        )
        light = mean.log().flatten(1) @ AXES.T
        cells = Cells(cells.chroma + light[:, None], cells.edge_chroma + light[:, None], cells.clues)
        things = self.things([scaler(each) for scaler, each in zip(self.scalers, features, strict=True)])
        if self.training:
            voters = torch.randperm(things.shape[1])[:_VOTERS]
            cells, things = (
                Cells(*(each.index_select(1, voters) for each in cells)),
                things.index_select(1, voters),
            )
        lights, log_spread = self.vote(
            cells, things, 5 * (1 - has_matrix[:, None]) * self.without_matrix, light
        )
        return lights, log_spread - 2.7


class SensorNetwork(Network):
    """Only the voting learns here. The histograms' networks come from `truewhite train`."""

    INPUTS = (*model.INPUTS, "thumbnail", *model.FEATURES)
    OUTPUTS = ("belief", "light", "spread")
    FINE_TUNING_RATE_FACTOR = 0.6

    def __init__(self) -> None:
        super().__init__()
        self.voting = RawVoting()

    def forward(self, *inputs: Tensor) -> Any:
        rgb, usable, has_matrix, thumbnail, *features = inputs
        planes = torch.cat([thumbnail[:, :3] * thumbnail[:, 3:], thumbnail[:, 3:]], 1)
        lights, log_spread = self.voting(functional.avg_pool2d(planes, 8), features, has_matrix)
        return super().forward(rgb, usable, has_matrix), lights[-1], log_spread.exp()

    def prepare(self, draw: Callable[[int], Any]) -> None:
        self.voting.scalers.fit(draw(512).features)

    def examples(self, batch: RawBatch) -> list[tuple[Tensor, ...]]:
        small, large = (functional.interpolate(batch.planes, side) for side in (GRID, THUMBNAIL))
        inputs = (small[:, :3], small[:, 3:].round(), batch.has_matrix, large, *batch.features)
        return list(zip(*(each.contiguous().split(1) for each in inputs), strict=True))

    def optimizer(self) -> Optimizer:
        return Optimizer(self.voting, rate=0.01, muon=True, filter_decay=0.1)

    def rate_factor(self, step: int, steps: int) -> float:
        return steady_then_falling(step, steps)

    def losses(self, draw: Callable[[int], Any]) -> Iterator[tuple[Tensor, Tensor]]:
        batch: RawBatch = draw(_BATCH)
        lights, log_spread = self.voting(batch.planes, batch.features, batch.has_matrix)
        errors = [degrees_between((light @ AXES).exp(), batch.light) for light in lights]
        loss = (
            errors[-1] + 0.4 * sum(errors) + surprise(lights[-1] - batch.light.log() @ AXES.T, log_spread) / 2
        )
        yield (batch.trust * loss).mean(), errors[-1].mean()
