"""The model: a few small U-Nets, each from the histograms to a probability for each light on their grid."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from truewhite.illuminant.chroma import COLUMNS, ROWS
from truewhite.training.histograms import COUNT, NODES, histograms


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


class Network(nn.Module):
    places: Tensor

    def __init__(self, members: int = 3, width: int = 32) -> None:
        super().__init__()
        self.members = nn.ModuleList(_Member(width) for _ in range(members))
        places = torch.stack([NODES[:, 0] - 0.3, 3 * NODES[:, 1], torch.ones(len(NODES))])
        self.register_buffer("places", places.view(3, ROWS, COLUMNS), persistent=False)

    def planes(self, rgb: Tensor, usable: Tensor, has_matrix: Tensor) -> Tensor:
        """What a member takes. Without a matrix, where a colour lies says little, so it is not told."""
        planes = torch.cat([histograms(rgb, usable), self.places * has_matrix.view(-1, 1, 1, 1)], 1)
        return planes.contiguous(memory_format=torch.channels_last)

    def forward(self, rgb: Tensor, usable: Tensor, has_matrix: Tensor) -> Tensor:
        planes = self.planes(rgb, usable, has_matrix)
        return torch.stack([member(planes, has_matrix) for member in self.members]).exp().mean(0)
