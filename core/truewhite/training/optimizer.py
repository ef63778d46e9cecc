"""Muon (Jordan et al. 2024) for the filters and AdamW for the rest. torch's Muon takes no convolutions."""

from typing import Any

import torch
from torch import Tensor, nn

_FILTER_RATE = 0.05


class Optimizer:
    def __init__(
        self, network: nn.Module, rate: float, muon: bool, decay: float = 0.01, filter_decay: float = 0.02
    ) -> None:
        """`rate` and `decay` are AdamW's, which moves all the weights if there is no `muon`."""
        self._rate, self._filter_decay = rate, filter_decay
        self._filters = [weights for weights in network.parameters() if muon and _is_filter(weights)]
        self._momenta = [torch.zeros_like(weights) for weights in self._filters]
        others = [weights for weights in network.parameters() if not (muon and _is_filter(weights))]
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=decay, foreach=True)

    @torch.no_grad()
    def step(self, rate_factor: float) -> None:
        """Move the weights against their gradients, at this share of the full rate."""
        self._adam.param_groups[0]["lr"] = rate_factor * self._rate
        self._adam.step()
        for weights, momentum in zip(self._filters, self._momenta, strict=True):
            assert weights.grad is not None
            direction = _orthogonal(weights.grad.lerp(momentum.lerp_(weights.grad, 0.1), 0.9).flatten(1))
            decay = self._filter_decay
            weights.lerp_(direction.view(weights.shape) / -decay, rate_factor * _FILTER_RATE * decay)

    def state(self) -> dict[str, Tensor]:
        """The tensors that a checkpoint saves or fills in. Some exist only after the first step."""
        adam: dict[int, dict[str, Any]] = self._adam.state_dict()["state"]
        momenta = {f"momentum.{number}": momentum for number, momentum in enumerate(self._momenta)}
        return momenta | {f"{name}.{number}": adam[number][name] for number in adam for name in adam[number]}


def _is_filter(weights: Tensor) -> bool:
    return weights.dim() > 1 and len(weights) > 8


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that take all singular values near 1."""
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
