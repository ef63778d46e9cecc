"""The faded model. It stretches each channel, looks at the result, and bends the curves three times over."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn

from scripts.faded.batches import FadedBatch
from truewhite.estimation.model import FEATURES
from truewhite.estimation.restoration import POINTS
from truewhite.training.histograms import AXES
from truewhite.training.learner import Learner, steady_then_falling
from truewhite.training.optimizer import Optimizer
from truewhite.training.scene.colors import decode, difference, to_lab
from truewhite.training.scene.voting import Scalers, Things, zeroed

BATCH = 64
_STAGES, _WIDTH, _SUMMARY, _VOTES = 3, 48, 160, 8
_DEGREE = 4  # of each curve's Bernstein polynomial
_KNOBS = 3 * (_DEGREE + 2) + 6
_QUANTILES = (0.004, 0.996, 0, 0.02, 0.06, 0.2, 0.5, 0.8, 0.94, 0.98, 0.9999)
_SHARED = torch.eye(3) * 0.4 + 0.3  # a step moves the three curves more together than apart


def _curves(knobs: Tensor, stretched: Tensor) -> Tensor:
    """Rising curves, from a black at 0 to a white at 1, and straight on beyond them."""
    ends, bends = (_SHARED @ knobs[:, :-6].view(-1, 3, _DEGREE + 2)).split([2, _DEGREE], 2)
    black, white = 0.04 + 0.1 * ends[..., :1], 0.94 + 0.1 * ends[..., 1:]
    heights, inside = (0.5 * bends).softmax(2).cumsum(2), stretched.clamp(0, 1)
    bent = stretched - inside
    for power in range(1, _DEGREE + 1):
        term = math.comb(_DEGREE, power) * inside**power * (1 - inside) ** (_DEGREE - power)
        bent = bent + heights[..., power - 1 : power] * term
    result: Tensor = black + (white - black).clamp(min=0.05) * bent
    return result


def _matrix(knobs: Tensor) -> Tensor:
    """It leaves greys grey."""
    return torch.eye(3) + (0.3 * knobs[:, -6:]).tanh().view(-1, 3, 2) @ AXES * 1.2


def _tints(colors: Tensor) -> Tensor:
    return AXES @ colors / (colors.mean(1, keepdim=True).clamp(min=0) + 0.15)


class _Stage(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.from_clues, self.from_summary = nn.Linear(11, _WIDTH), nn.Linear(_SUMMARY, _WIDTH)
        self.think, self.to_weights = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _VOTES)
        seen = _SUMMARY + 2 * _WIDTH + 3 * _VOTES + 3 * len(_QUANTILES) + _KNOBS
        self.sum_up = nn.Sequential(nn.Linear(seen, _SUMMARY), nn.SiLU(), nn.Linear(_SUMMARY, _SUMMARY))
        self.normalise, self.to_step = nn.LayerNorm(_SUMMARY), zeroed(nn.Linear(_SUMMARY, _KNOBS))

    def forward(
        self, cells: Tensor, levels: Tensor, things: Tensor, summary: Tensor, knobs: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`cells` and the quantiles in `levels` are as the present `knobs` restore them."""
        tints, grey = _tints(cells), cells.mean(1, keepdim=True)
        greyness = 2 * (-(12 * tints).square().sum(1, keepdim=True)).exp()
        clues = [
            2 * (3 * tints).tanh(),
            (12 * tints).tanh(),
            greyness,
            4 * cells - 2,
            (-8 * grey.abs()).exp() * 2,
        ]
        clues.append((6 * (tints - tints.mean(2, keepdim=True))).tanh())
        hidden = self.from_clues(torch.cat(clues, 1).mT) + things + self.from_summary(summary)[:, None]
        hidden = self.think(hidden.relu()).relu()
        weights = self.to_weights(hidden).mT.softmax(2)
        votes = weights @ torch.cat([8 * tints, 4 * grey - 2], 1).mT
        found = [
            2 * hidden.mean(1),
            (weights[:, :1] @ hidden)[:, 0],
            votes.flatten(1),
            _described(levels),
            knobs,
        ]
        summary = self.normalise(summary + self.sum_up(torch.cat([summary, *found], 1)))
        return summary, knobs + 0.4 * self.to_step(summary)


def _described(levels: Tensor) -> Tensor:
    return torch.cat([4 * levels.mean(1, keepdim=True) - 2, 2 * (6 * AXES @ levels).tanh()], 1).flatten(1)


class FadedNetwork(Learner):
    INPUTS = ("cells", "dots", *FEATURES)
    OUTPUTS = ("curves", "matrix")

    def __init__(self) -> None:
        super().__init__()
        self.scalers = Scalers()
        self.things, self.from_scan = Things(_WIDTH), nn.Linear(3 * len(_QUANTILES), _SUMMARY)
        self.stages = nn.ModuleList(_Stage() for _ in range(_STAGES))

    def forward(self, cells: Tensor, dots: Tensor, *features: Tensor) -> tuple[Tensor, Tensor]:
        """A curve for each channel of encoded sRGB, and the matrix that follows them."""
        knobs, low, span = self._guesses(cells, dots, features)
        return _curves(knobs[-1], (torch.linspace(0, 1, POINTS) - low) / span), _matrix(knobs[-1])

    def _guesses(
        self, cells: Tensor, dots: Tensor, features: tuple[Tensor, ...]
    ) -> tuple[list[Tensor], Tensor, Tensor]:
        levels = dots.sort(2).values[..., [int(share * dots.shape[2]) for share in _QUANTILES]]
        low, span = levels[..., :1], (levels[..., 1:2] - levels[..., :1]).clamp(min=0.08)
        things = self.things.things(self.scalers(features))
        stretched = (torch.cat([levels, cells.flatten(2)], 2) - low) / span
        summary, guesses = self.from_scan(_described(levels)), [cells.new_zeros(len(cells), _KNOBS)]
        for stage in self.stages:
            knobs = guesses[-1].detach()
            curved = _curves(knobs, stretched)
            restored = _matrix(knobs) @ curved[..., len(_QUANTILES) :]
            summary, knobs = stage(restored, curved[..., : len(_QUANTILES)], things, summary, knobs)
            guesses.append(knobs)
        return guesses[1:], low, span

    def prepare(self, draw: Callable[[int], Any]) -> None:
        self.scalers.fit(draw(512).features)

    def examples(self, batch: FadedBatch) -> list[tuple[Tensor, ...]]:
        return list(zip(*(each.split(1) for each in (batch.cells, batch.dots, *batch.features)), strict=True))

    def optimizer(self) -> Optimizer:
        return Optimizer(self, rate=0.01, muon=True, filter_decay=0.1)

    def rate_factor(self, step: int, steps: int) -> float:
        return steady_then_falling(step, steps)

    def losses(self, draw: Callable[[int], FadedBatch]) -> Iterator[tuple[Tensor, Tensor]]:
        batch = draw(BATCH)
        guesses, low, span = self._guesses(batch.cells, batch.dots, tuple(batch.features))
        some = slice(int(torch.randint(3, ())), None, 3)
        stretched, right = (
            (batch.cells.flatten(2)[..., some] - low) / span,
            to_lab(batch.right.flatten(2)[..., some, None]),
        )
        errors = []
        for knobs in guesses:
            restored = _matrix(knobs) @ _curves(knobs, stretched)
            errors.append(difference(to_lab(decode(restored.clamp(0, 1.05))[..., None]), right).mean())
        yield 0.3 * sum(errors[:-1]) + errors[-1], errors[-1]
