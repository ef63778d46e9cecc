"""The model of `auto`: a few small U-Nets, each from the histograms to a probability for each light."""

from collections.abc import Iterator
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from truewhite.estimation.chroma import COLUMNS, ROWS
from truewhite.training.histograms import AXES, COUNT, NODES, histogram, histograms, to_chroma
from truewhite.training.learner import Draw, Learner, degrees_between, warm_up
from truewhite.training.optimizer import Optimizer

BATCH = 64


def _layer(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs, momentum=0.03), nn.ReLU(inplace=True))


class _Member(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        fine, middle, coarse = width, width * 3 // 2, width * 2
        self.to_fine = _layer(COUNT + 3, fine, stride=2, size=4)
        self.to_middle = nn.Sequential(_layer(fine, middle, stride=2), _layer(middle, middle))
        self.to_coarse = nn.Sequential(_layer(middle, coarse, stride=2), _layer(coarse, coarse))
        self.overall = nn.Sequential(nn.Linear(2 * coarse, coarse), nn.ReLU(), nn.Linear(coarse, coarse))
        self.from_coarse, self.at_middle = nn.Conv2d(coarse, middle, 1), _layer(middle, middle)
        self.from_middle, self.at_fine = nn.Conv2d(middle, fine, 1), _layer(fine, fine)
        self.to_nodes = nn.Conv2d(fine, 4, 1)
        self.prior = nn.Parameter(torch.zeros(ROWS * COLUMNS))

    def forward(self, planes: Tensor, has_matrix: Tensor) -> Tensor:
        """Log-probabilities (batch, nodes)."""
        fine = self.to_fine(planes)
        middle = self.to_middle(fine)
        coarse = self.to_coarse(middle)
        coarse = (
            coarse + self.overall(torch.cat([coarse.mean((2, 3)), coarse.amax((2, 3))], 1))[..., None, None]
        )
        middle = self.at_middle(middle + functional.interpolate(self.from_coarse(coarse), scale_factor=2.0))
        fine = self.at_fine(fine + functional.interpolate(self.from_middle(middle), scale_factor=2.0))
        scores = functional.pixel_shuffle(self.to_nodes(fine), 2).flatten(1)
        return (scores + 5 * has_matrix[:, None] * self.prior).log_softmax(1)


class Network(Learner):
    OUTPUTS: ClassVar[tuple[str, ...]] = ("belief",)
    FINE_TUNING_RATE_FACTOR = 0.1
    places: Tensor

    def __init__(self, members: int = 3, width: int = 32) -> None:
        super().__init__()
        self.members = nn.ModuleList(_Member(width) for _ in range(members))
        places = torch.stack([NODES[:, 0] - 0.3, 3 * NODES[:, 1], torch.ones(len(NODES))])
        self.register_buffer("places", places.view(3, ROWS, COLUMNS), persistent=False)

    def planes(self, rgb: Tensor, usable: Tensor, has_matrix: Tensor) -> Tensor:
        """A member's input. Without a camera matrix, absolute chroma means little, so it is left out."""
        planes = torch.cat([histograms(rgb, usable), self.places * has_matrix.view(-1, 1, 1, 1)], 1)
        return planes.contiguous(memory_format=torch.channels_last)

    def forward(self, rgb: Tensor, usable: Tensor, has_matrix: Tensor) -> Tensor:
        planes = self.planes(rgb, usable, has_matrix)
        return torch.stack([member(planes, has_matrix) for member in self.members]).exp().mean(0)

    def optimizer(self) -> Optimizer:
        return Optimizer(self, rate=0.004, muon=True)

    def rate_factor(self, step: int, steps: int) -> float:
        boost = 1.5 if steps < 100 else 1  # or a short run would leave half of a camera's offset
        return boost * min(warm_up(step, steps), 1, (1 - step / steps) / 0.7)

    def losses(self, draw: Draw) -> Iterator[tuple[Tensor, Tensor]]:
        """The angle of the belief's mean, and the likelihood of the truth, which keeps its spread honest."""
        for member in self.members:  # given the same batches, they would all make the same mistakes
            batch = draw(BATCH)
            log_belief = member(self.planes(batch.rgb, batch.usable, batch.has_matrix), batch.has_matrix)
            light = batch.light.clamp(min=1e-3)
            truth = histogram(to_chroma(light[..., None]), torch.ones(len(light), 1, 1))[:, 0]
            error = degrees_between((log_belief.exp() @ NODES @ AXES).exp(), light).mean()
            yield error - 1.5 * (truth * log_belief).sum(1).mean(), error
