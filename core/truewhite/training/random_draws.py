"""Random draws for a batch."""

import torch
from torch import Tensor


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(shape)


def sometimes(chance: float, then: Tensor, otherwise: Tensor | float) -> Tensor:
    """For each item of a batch, take `then` with this probability, and `otherwise` if not."""
    return torch.where(torch.rand(len(then), *[1] * (then.dim() - 1)) < chance, then, otherwise)


def random_subset(share: float, count: int) -> Tensor:
    """The indices of a random share of a batch, for changes that are too slow to compute for all of it."""
    return torch.randperm(count)[: max(1, round(share * count))]
