"""Letting a picture's cells vote on the light, each with a weight that depends on what it shows."""

from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from truewhite.training.scene.backbone import CHANNELS
from truewhite.training.scene.cells import Cells, listed

SUMMARY = 128  # numbers that describe the whole picture
_STAGES = 3
_VOTES, _EDGE_VOTES = 6, 2
_DROPOUT = 0.2


def _coarse_and_fine(chroma: Tensor) -> Tensor:
    return torch.cat([2 * (2 * chroma).tanh(), (8 * chroma).tanh()], -1)


def zeroed(layer: nn.Linear) -> nn.Linear:
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class _Stage(nn.Module):
    """Looks at the cells as they would be under the present guess, and lets them vote on a better one."""

    def __init__(self, clues: int, width: int) -> None:
        super().__init__()
        votes = _VOTES + _EDGE_VOTES
        self.from_clues, self.from_summary = nn.Linear(clues, width), nn.Linear(SUMMARY, width)
        self.think, self.to_weights = nn.Linear(width, width), nn.Linear(width, votes)
        self.sum_up = nn.Sequential(
            nn.Linear(SUMMARY + 2 * width + 2 * votes + 4, SUMMARY),
            nn.SiLU(),
            nn.Linear(SUMMARY, SUMMARY),
        )
        self.normalise, self.to_step = nn.LayerNorm(SUMMARY), zeroed(nn.Linear(SUMMARY, 2 + votes))

    def forward(self, cells: Cells, things: Tensor, summary: Tensor, light: Tensor) -> tuple[Tensor, Tensor]:
        colors, edges = cells.chroma - light[:, None], cells.edge_chroma - light[:, None]
        greyness = 2 * (-(8 * colors).square().sum(2, keepdim=True)).exp()
        clues = torch.cat([_coarse_and_fine(colors), greyness, (4 * edges).tanh(), cells.clues], 2)
        hidden = (self.from_clues(clues) + things + self.from_summary(summary)[:, None]).relu()
        hidden = self.think(hidden).relu()
        weights = self.to_weights(hidden).mT.softmax(2)
        votes = torch.cat([weights[:, :_VOTES] @ colors, weights[:, _VOTES:] @ edges], 1)
        found = [2 * hidden.mean(1), (weights[:, :1] @ hidden)[:, 0], 2 * (4 * votes).tanh().flatten(1)]
        summary = self.normalise(
            summary + self.sum_up(torch.cat([summary, *found, _coarse_and_fine(light / 2)], 1))
        )
        step = self.to_step(summary)
        return summary, light + 0.1 * step[:, :2] + ((0.1 + 0.2 * step[:, 2:, None]) * votes).sum(1)


class Things(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_features = nn.ModuleList(nn.Linear(channels, width) for channels in CHANNELS)

    def things(self, features: list[Tensor]) -> Tensor:
        """What each cell shows (batch, cells, width), from the coarsest features to the finest."""
        things = None
        for planes, layer in reversed(list(zip(features, self.from_features, strict=True))):
            kept = functional.dropout2d(planes, _DROPOUT, self.training)
            own = layer(kept.permute(0, 2, 3, 1)).permute(0, 3, 1, 2) / 2
            things = (
                own
                if things is None
                else own + functional.interpolate(things, own.shape[2:], mode="bilinear")
            )
        assert things is not None
        return listed(things)


class Voting(Things):
    """`clues` is how many numbers describe a cell's colour, and `answers` how many follow from the vote."""

    def __init__(self, clues: int, width: int, answers: int) -> None:
        super().__init__(width)
        self.stages = nn.ModuleList(_Stage(clues, width) for _ in range(_STAGES))
        self.conclude = nn.Sequential(
            nn.Linear(SUMMARY + 4, SUMMARY), nn.SiLU(), zeroed(nn.Linear(SUMMARY, answers))
        )

    def vote(
        self, cells: Cells, things: Tensor, summary: Tensor, light: Tensor
    ) -> tuple[list[Tensor], Tensor]:
        """From a first guess at the light: each stage's better one, and the other answers."""
        lights = []
        for stage in self.stages:
            summary, light = stage(cells, things, summary, light.detach())
            lights.append(light)
        return lights, self.conclude(torch.cat([summary, _coarse_and_fine(light.detach() / 2)], 1))


class Scaler(nn.Module):
    """Gives each of the backbone's features a mean of 0 and a spread of 1."""

    mean: Tensor
    spread: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(channels, 1, 1))
        self.register_buffer("spread", torch.ones(channels, 1, 1))

    def fit(self, planes: Tensor) -> None:
        self.mean[:, 0, 0], self.spread[:, 0, 0] = planes.mean((0, 2, 3)), planes.std((0, 2, 3))

    def forward(self, planes: Tensor) -> Tensor:
        return (planes - self.mean) / self.spread


class Scalers(nn.ModuleList):
    """One for each of the backbone's maps of features."""

    def __init__(self) -> None:
        super().__init__(Scaler(channels) for channels in CHANNELS)

    def fit(self, features: Sequence[Tensor]) -> None:
        for scaler, planes in zip(self, features, strict=True):
            cast(Scaler, scaler).fit(planes)

    def forward(self, features: Sequence[Tensor]) -> list[Tensor]:
        return [scaler(planes) for scaler, planes in zip(self, features, strict=True)]


def surprise(miss: Tensor, log_spread: Tensor) -> Tensor:
    """The negative log-likelihood of a miss in chroma (batch, 2), under Student's t."""
    return log_spread.sum(1) + 3 * (1 + (miss.detach() / log_spread.exp()).square().sum(1) / 4).log()
