"""Random draws for a batch."""

import torch
from torch import Tensor


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(shape)


def sometimes(chance: float, then: Tensor, otherwise: Tensor | float) -> Tensor:
    """Choose for each item of a batch."""
    return torch.where(torch.rand(len(then), *[1] * (then.dim() - 1)) < chance, then, otherwise)


def some(share: float, count: int) -> Tensor:
    """A random part of a batch, for changes too costly to compute for all of it."""
    return torch.randperm(count)[: max(1, round(share * count))]
