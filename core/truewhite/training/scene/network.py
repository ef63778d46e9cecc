"""The scene model: a fixed backbone, and small networks that weigh the colours by what they belong to."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from truewhite.estimation.model import FEATURES
from truewhite.estimation.sample import THUMBNAIL
from truewhite.training.histograms import AXES
from truewhite.training.learner import Learner, degrees_between, steady_then_falling
from truewhite.training.optimizer import Optimizer
from truewhite.training.photos import transform
from truewhite.training.scene.backbone import Backbone
from truewhite.training.scene.cells import Cells, cells_of_picture
from truewhite.training.scene.colors import (
    LUMINANCE,
    TO_CAMERA,
    decode,
    encode,
)
from truewhite.training.scene.loss import Proposal, loss_of
from truewhite.training.scene.photos import SceneBatch
from truewhite.training.scene.voting import SUMMARY, Scalers, Voting

BATCH = 64
_MOST_BRIGHTENING = 0.12  # as a logarithm: about 2 L* on a middle grey
_THINNEST_VEIL = 0.008


class _Member(Voting):
    def __init__(self) -> None:
        super().__init__(clues=20, width=48, answers=14)

    def forward(self, colors: Tensor, cells: Cells, features: list[Tensor]) -> Proposal:
        light = 0.7 * (transform(TO_CAMERA, colors).mean((2, 3)).clamp(min=0) + 0.002).log() @ AXES.T
        lights, answers = self.vote(
            cells, self.things(features), colors.new_zeros(len(colors), SUMMARY), light
        )
        light = lights[-1].detach()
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


class SceneNetwork(Learner):
    INPUTS = ("picture",)
    OUTPUTS = ("light", "mix", "veil", "spread", "cast_odds", "miss_odds", *FEATURES)

    def __init__(self, members: int = 2) -> None:
        super().__init__()
        self.backbone = Backbone()
        self.scalers = Scalers()
        self.members = nn.ModuleList(_Member() for _ in range(members))

    def forward(self, picture: Tensor) -> tuple[Tensor, ...]:
        """From encoded sRGB (batch, 3, THUMBNAIL, THUMBNAIL)."""
        features = self.backbone(picture)
        return *self.answer(functional.avg_pool2d(decode(picture), 8), features), *features

    def answer(self, colors: Tensor, features: list[Tensor]) -> tuple[Tensor, ...]:
        """The members' mean. Where they disagree about the light, its spread grows."""
        cells, features = cells_of_picture(colors), self.scalers(features)
        proposals = [member(colors, cells, features) for member in self.members]
        lights = torch.stack([proposal.lights[-1] for proposal in proposals])
        mix, veil, log_spread, *odds = (
            torch.stack(each).mean(0) for each in list(zip(*proposals, strict=True))[1:]
        )
        spread = ((2 * log_spread).exp() + (lights - lights.mean(0)).square().mean(0)).sqrt()
        return lights.mean(0), mix, veil, spread, *odds

    def prepare(self, draw: Callable[[int], Any]) -> None:
        self.scalers.fit(draw(512).features)

    def examples(self, batch: SceneBatch) -> list[tuple[Tensor, ...]]:
        return [(picture,) for picture in functional.interpolate(encode(batch.shown), THUMBNAIL).split(1)]

    def optimizer(self) -> Optimizer:
        return Optimizer(self, rate=0.01, muon=True, filter_decay=0.1)

    def rate_factor(self, step: int, steps: int) -> float:
        return steady_then_falling(step, steps)

    def losses(self, draw: Callable[[int], SceneBatch]) -> Iterator[tuple[Tensor, Tensor]]:
        for member in self.members:  # given the same batches, they would all make the same mistakes
            batch = draw(BATCH)
            proposal = member(batch.shown, cells_of_picture(batch.shown), self.scalers(batch.features))
            errors = degrees_between((proposal.lights[-1] @ AXES).exp(), (batch.light @ AXES).exp())
            yield loss_of(proposal, batch), errors[batch.trust > 0].mean()
