"""The scene model: a fixed backbone, and small networks that weigh the colours by what they belong to."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from truewhite.estimation.sample import THUMBNAIL
from truewhite.training.histograms import AXES
from truewhite.training.learner import Learner, degrees_between, warm_up
from truewhite.training.optimizer import Optimizer
from truewhite.training.photos import transform
from truewhite.training.scene.backbone import CHANNELS, Backbone
from truewhite.training.scene.cells import Cells, cells_of, listed
from truewhite.training.scene.colors import (
    LUMINANCE,
    TO_CAMERA,
    decode,
    encode,
)
from truewhite.training.scene.loss import Proposal, loss_of
from truewhite.training.scene.photos import SceneBatch

BATCH = 64
_WIDTH, _SUMMARY, _STAGES = 48, 128, 3
_VOTES, _EDGE_VOTES = 6, 2
_CLUES = 20  # for each cell
_DROPOUT = 0.2
_MOST_BRIGHTENING = 0.12  # as a logarithm: about 2 L* on a middle grey
_THINNEST_VEIL = 0.008


def _coarse_and_fine(chroma: Tensor) -> Tensor:
    return torch.cat([2 * (2 * chroma).tanh(), (8 * chroma).tanh()], -1)


def _zeroed(layer: nn.Linear) -> nn.Linear:
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class _Stage(nn.Module):
    """Looks at the cells as they would be under the present guess, and lets them vote on a better one."""

    def __init__(self) -> None:
        super().__init__()
        votes = _VOTES + _EDGE_VOTES
        self.from_clues, self.from_summary = nn.Linear(_CLUES, _WIDTH), nn.Linear(_SUMMARY, _WIDTH)
        self.think, self.to_weights = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, votes)
        self.sum_up = nn.Sequential(
            nn.Linear(_SUMMARY + 2 * _WIDTH + 2 * votes + 4, _SUMMARY),
            nn.SiLU(),
            nn.Linear(_SUMMARY, _SUMMARY),
        )
        self.normalise, self.to_step = nn.LayerNorm(_SUMMARY), _zeroed(nn.Linear(_SUMMARY, 2 + votes))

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


class _Member(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.from_features = nn.ModuleList(nn.Linear(channels, _WIDTH) for channels in CHANNELS)
        self.stages = nn.ModuleList(_Stage() for _ in range(_STAGES))
        self.conclude = nn.Sequential(
            nn.Linear(_SUMMARY + 4, _SUMMARY), nn.SiLU(), _zeroed(nn.Linear(_SUMMARY, 14))
        )

    def forward(self, colors: Tensor, cells: Cells, features: list[Tensor]) -> Proposal:
        things = self._things(features)
        light = 0.7 * (transform(TO_CAMERA, colors).mean((2, 3)).clamp(min=0) + 0.002).log() @ AXES.T
        summary, lights = colors.new_zeros(len(colors), _SUMMARY), []
        for stage in self.stages:
            summary, light = stage(cells, things, summary, light.detach())
            lights.append(light)
        light = light.detach()
        answers = self.conclude(torch.cat([summary, _coarse_and_fine(light / 2)], 1))
        mixing, brightening, clearing, spread, odds = answers.split([6, 1, 3, 2, 2], 1)

        size = (light.square().sum(1, keepdim=True) + 1e-9).sqrt().clamp(max=1)  # no cast, no other change
        half = torch.eye(3) + (size * mixing.tanh()).view(-1, 3, 2) @ AXES / 2
        # No more can be taken off than the darkest cell has, and the brightness that goes with it comes back.
        veil = torch.sigmoid(4 * clearing - 2.5) * colors.amin((2, 3)).clamp(max=0.3)
        if not self.training:  # a thin one would hardly show, and would cost the editors a step
            veil = veil * (veil.amax(1, keepdim=True) / _THINNEST_VEIL - 1).clamp(0, 1)
        level = colors.mean((2, 3)) @ LUMINANCE + 1e-4
        gain = (
            (_MOST_BRIGHTENING * (3 * size * brightening).tanh())[:, 0].exp()
            * level
            / (level - veil @ LUMINANCE).clamp(min=level / 2)
        )
        return Proposal(
            lights, half @ half * gain[:, None, None], veil, spread - 2.5, 3 * odds[:, 0], odds[:, 1]
        )

    def _things(self, features: list[Tensor]) -> Tensor:
        """What each cell shows (batch, cells, _WIDTH), from the coarsest features to the finest."""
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


class _Scaler(nn.Module):
    """Gives each of the backbone's features a mean of 0 and a spread of 1."""

    mean: Tensor
    spread: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(channels, 1, 1))
        self.register_buffer("spread", torch.ones(channels, 1, 1))

    def forward(self, planes: Tensor) -> Tensor:
        return (planes - self.mean) / self.spread


class SceneNetwork(Learner):
    INPUTS = ("picture",)
    OUTPUTS = ("light", "mix", "veil", "spread", "cast_odds", "miss_odds")

    def __init__(self, members: int = 2) -> None:
        super().__init__()
        self.backbone = Backbone()
        self.scalers = nn.ModuleList(_Scaler(channels) for channels in CHANNELS)
        self.members = nn.ModuleList(_Member() for _ in range(members))

    def forward(self, picture: Tensor) -> tuple[Tensor, ...]:
        """From encoded sRGB (batch, 3, THUMBNAIL, THUMBNAIL)."""
        return self.answer(functional.avg_pool2d(decode(picture), 8), self.backbone(picture))

    def answer(self, colors: Tensor, features: list[Tensor]) -> tuple[Tensor, ...]:
        """The members' mean. Where they disagree about the light, its spread grows."""
        cells, features = cells_of(colors), self._scaled(features)
        proposals = [member(colors, cells, features) for member in self.members]
        lights = torch.stack([proposal.lights[-1] for proposal in proposals])
        mix, veil, log_spread, *odds = (
            torch.stack(each).mean(0) for each in list(zip(*proposals, strict=True))[1:]
        )
        spread = ((2 * log_spread).exp() + (lights - lights.mean(0)).square().mean(0)).sqrt()
        return lights.mean(0), mix, veil, spread, *odds

    def _scaled(self, features: list[Tensor]) -> list[Tensor]:
        return [scaler(planes) for scaler, planes in zip(self.scalers, features, strict=True)]

    def prepare(self, draw: Callable[[int], Any]) -> None:
        for scaler, planes in zip(self.scalers, draw(512).features, strict=True):
            scaler.get_buffer("mean")[:, 0, 0] = planes.mean((0, 2, 3))
            scaler.get_buffer("spread")[:, 0, 0] = planes.std((0, 2, 3))

    def examples(self, batch: SceneBatch) -> list[tuple[Tensor, ...]]:
        return [(picture,) for picture in functional.interpolate(encode(batch.shown), THUMBNAIL).split(1)]

    def optimizer(self) -> Optimizer:
        return Optimizer(self, rate=0.01, muon=True, filter_decay=0.1)

    def rate_factor(self, step: int, steps: int) -> float:
        return 0.3 * min(warm_up(step, steps), 1, (1 - step / steps) / 0.7)

    def losses(self, draw: Callable[[int], SceneBatch]) -> Iterator[tuple[Tensor, Tensor]]:
        for member in self.members:  # given the same batches, they would all make the same mistakes
            batch = draw(BATCH)
            proposal = member(batch.shown, cells_of(batch.shown), self._scaled(batch.features))
            errors = degrees_between((proposal.lights[-1] @ AXES).exp(), (batch.light @ AXES).exp())
            yield loss_of(proposal, batch), errors[batch.trust > 0].mean()
