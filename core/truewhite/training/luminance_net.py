"""A network from luminance alone to the light's chromaticity, as a review of Chakrabarti's paper proposes."""

from collections.abc import Collection, Iterator
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from truewhite.training.learner import Draw, Learner, degrees_between, mean_level
from truewhite.training.optimizer import Optimizer
from truewhite.training.photos import Batch
from truewhite.training.random_draws import uniform

_LUMINANCE = torch.tensor([0.2126, 0.7152, 0.0722]).view(1, 3, 1, 1)
_SOBEL = torch.outer(torch.tensor([1.0, 2, 1]), torch.tensor([-1.0, 0, 1])) / 4
_SQUARED_ERROR_WEIGHT = 0.3
_QUANTILES = 256


class LuminanceNet(Learner):
    STOPS_EARLY = True
    quantiles: Tensor

    def __init__(self, variants: Collection[str] = ()) -> None:
        super().__init__()
        self.variants = variants
        self.frames = 3 if "frames" in variants else 1
        inputs = self.frames * (3 if "rgb-input" in variants else 1)
        inputs += ("sobel" in variants) + 2 * ("coordinates" in variants)
        self.blocks = nn.Sequential()
        for before, after in pairwise((inputs, 64, 128, 256)):
            self.blocks.extend(
                [nn.Conv2d(before, after, 3, 2, 1), nn.BatchNorm2d(after), nn.ReLU(inplace=True)]
            )
        outputs = 3 if "rgb-output" in variants else 2
        self.head = nn.Sequential(nn.Linear(256, 512), nn.ReLU(), nn.Dropout(0.3), nn.Linear(512, outputs))
        self.highlights = nn.Linear(256, outputs, bias=False) if "highlights" in variants else None
        if "matching" in variants:
            self.register_buffer("quantiles", torch.zeros(_QUANTILES))

    def forward(self, rgb: Tensor, usable: Tensor, has_matrix: Tensor) -> Tensor:
        """r, g and b, which sum to 1. `rgb` has three channels for each frame."""
        frames = rgb.unflatten(1, (self.frames, 3)) / mean_level(_luminance(rgb[:, :3]), usable)[:, None]
        frames = frames.clamp(0, 100)
        levels = (frames * _LUMINANCE).sum(2)
        if "matching" in self.variants and not self.training:
            levels = self._matched(levels)
        planes = [frames.flatten(1, 2) if "rgb-input" in self.variants else levels]
        if "sobel" in self.variants:
            slopes = functional.conv2d(levels[:, :1], torch.stack([_SOBEL, _SOBEL.T])[:, None], padding=1)
            planes.append(slopes.square().sum(1, keepdim=True).sqrt())
        if "coordinates" in self.variants:
            steps = torch.linspace(-1, 1, rgb.shape[2])
            planes.append(
                torch.stack(torch.meshgrid(steps, steps, indexing="ij")).expand(len(rgb), 2, -1, -1)
            )
        features = self.blocks(torch.cat(planes, 1).contiguous(memory_format=torch.channels_last))
        scores: Tensor = self.head(features.mean((2, 3)))
        if self.highlights is not None:
            brightness = functional.max_pool2d(levels[:, :1], 8) ** 4 + 1e-9
            scores = scores + self.highlights((features * brightness).sum((2, 3)) / brightness.sum((2, 3)))
        shares = (scores - 0.7).sigmoid()  # which starts at white
        if "rgb-output" in self.variants:
            return shares / shares.sum(1, keepdim=True)
        return torch.cat([shares, 1 - shares.sum(1, keepdim=True)], 1)

    def _matched(self, levels: Tensor) -> Tensor:
        """The levels, with their histogram matched to that of the training photos."""
        flat = levels.flatten(2)
        own = flat.sort(2).values[..., :: flat.shape[2] // _QUANTILES]
        return self.quantiles[(flat[..., None] > own[:, :, None, 1:]).sum(3)].view_as(levels)

    @torch.no_grad()
    def prepare(self, draw: Draw) -> None:
        if "matching" in self.variants:
            batch = draw(512)
            levels = _luminance(batch.rgb)
            levels = (levels / mean_level(levels, batch.usable)).clamp(0, 100)
            self.quantiles.copy_(levels.quantile((torch.arange(_QUANTILES) + 0.5) / _QUANTILES))

    def optimizer(self) -> Optimizer:
        return Optimizer(self, rate=1e-4, muon=False, decay=1e-5)

    def rate_factor(self, step: int, steps: int) -> float:
        return float(0.1 ** (3 * step // steps))

    def losses(self, draw: Draw) -> Iterator[tuple[Tensor, Tensor]]:
        batch = draw(16)
        found = self(self._burst(batch), batch.usable, batch.has_matrix)
        loss = functional.mse_loss(found, batch.light / batch.light.sum(1, keepdim=True))
        if "mse-only" not in self.variants:
            cosine = functional.cosine_similarity(found, batch.light).clamp(-1 + 1e-7, 1 - 1e-7)
            loss = cosine.acos().mean() + _SQUARED_ERROR_WEIGHT * loss
        yield loss, degrees_between(found, batch.light).mean()

    def _burst(self, batch: Batch) -> Tensor:
        """The sets hold no video, so the other frames are the first one, shaken and with their own noise."""
        frames = [batch.rgb]
        for _ in range(1, self.frames):
            shaken = batch.rgb.roll(torch.randint(-2, 3, (2,)).tolist(), (2, 3))
            frames.append(shaken * (1 + uniform(0, 0.1, len(shaken), 1, 1, 1) * torch.randn_like(shaken)))
        return torch.cat(frames, 1)


def _luminance(rgb: Tensor) -> Tensor:
    return (rgb * _LUMINANCE).sum(1, keepdim=True)
