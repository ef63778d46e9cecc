"""What a network of the scene model proposes, and how that is scored in training."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from truewhite.training.scene.colors import (
    corrected,
    difference,
    to_lab,
)
from truewhite.training.scene.photos import SceneBatch
from truewhite.training.scene.voting import surprise

_VISIBLY_OFF = 6.0  # CIEDE2000


class Proposal(NamedTuple):
    lights: list[Tensor]  # each stage's chroma (batch, 2); the last one counts
    mix: Tensor  # (batch, 3, 3)
    veil: Tensor  # (batch, 3)
    log_spread: Tensor  # (batch, 2), of the light's error
    cast_odds: Tensor  # (batch,): the logarithm of the odds that the picture has a cast
    miss_odds: Tensor  # and of those that the correction leaves it visibly off


def loss_of(proposal: Proposal, batch: SceneBatch) -> Tensor:
    light = proposal.lights[-1]
    found = to_lab(corrected(batch.shown[..., ::2, ::2], light, proposal.mix, proposal.veil))
    right = to_lab(batch.right[..., ::2, ::2])
    error = difference(found, right)
    # Draining all colours would lower the error of a wrong light, and leave skin grey.
    variety, right_variety = ((lab[:, 1:].var((2, 3)).sum(1) + 4).log() / 2 for lab in (found, right))
    misses = [
        (((each - batch.light) * torch.tensor([1, 1.6])).square().sum(1) + 1e-4).sqrt()
        for each in proposal.lights
    ]
    is_off = torch.sigmoid(2 * (error.detach() - _VISIBLY_OFF))
    foresight = functional.binary_cross_entropy_with_logits(proposal.miss_odds, is_off, reduction="none")
    of_correction = (
        error
        + 3 * (variety - right_variety).abs()
        + 7 * misses[-1]
        + 5 * sum(misses)
        + surprise(light - batch.light, proposal.log_spread) / 2
        + foresight
    )
    of_cast = functional.binary_cross_entropy_with_logits(proposal.cast_odds, batch.has_cast)
    return (batch.trust * of_correction).mean() + 4 * of_cast
