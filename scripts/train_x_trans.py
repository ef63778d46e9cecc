"""Trains the network that demosaics X-Trans data: python -m scripts.train_x_trans MODEL.onnx [STEPS]

It learns from ../shared/data: the half of finished/ that is for tuning, and the CID22 and flower photos at
half size, which leaves their codec's loss of colour behind. It takes about ten minutes on one core.
"""

import io
import sys
import zipfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.inputs import SHARED
from truewhite.color.spaces import SRGB
from truewhite.correction.demosaic import PEDESTAL
from truewhite.correction.x_trans import CELL, PATTERN, REACH
from truewhite.estimation import model

_WINDOW, _OUTPUTS = CELL + 2 * REACH, CELL * CELL * 3
_LAYERS = ((24, 1), (32, 3), (32, 1))  # channels and kernel sizes, after the first 64
_SIDE, _BATCH, _BORDER = 48, 24, 6


class Network(nn.Module):
    """A weighted mean of each colour's nearest sites, and a learned correction to it.

    Measured values are kept. With no biases, and first filters that sum to zero over each colour, it leaves
    an even area exactly as it is and works alike at any brightness.
    """

    def __init__(self) -> None:
        super().__init__()
        around = np.arange(_WINDOW) - REACH
        self.sites = torch.tensor(PATTERN[np.ix_(around, around)] == np.arange(3)[:, None, None]).float()
        y, x, color = (torch.tensor(each).flatten() for each in np.indices((CELL, CELL, 3)))
        self.is_missing = (torch.tensor(PATTERN)[y, x] != color).float().view(-1, 1, 1, 1)
        steps = torch.tensor(around)
        distances = (steps[:, None] - y[:, None, None]) ** 2 + (steps - x[:, None, None]) ** 2
        nearness = self.sites[color, None] * torch.exp(-distances[:, None] * (200 - 199 * self.is_missing))
        self.mean = nearness / nearness.sum(dim=(2, 3), keepdim=True)

        self.linear = nn.Parameter(torch.zeros_like(self.mean))
        self.first = nn.Parameter(torch.randn(64, 1, _WINDOW, _WINDOW) / _WINDOW)
        inputs = [len(self.first), *(channels for channels, _ in _LAYERS)]
        self.middle = nn.ParameterList(
            nn.init.kaiming_normal_(torch.empty(channels, before, size, size))
            for before, (channels, size) in zip(inputs, _LAYERS, strict=False)
        )
        self.last = nn.Parameter(torch.zeros(_OUTPUTS, inputs[-1], 1, 1))

    def filters(self) -> tuple[Tensor, list[Tensor]]:
        """That of the linear part, and those of the layers."""
        linear = self.mean + self._summing_to_zero(self.linear) * self.is_missing
        return linear, [self._summing_to_zero(self.first), *self.middle, self.last * self.is_missing]

    def forward(self, colors: Tensor) -> Tensor:
        """Makes a mosaic of square pictures (N, 3, side, side), and demosaics it."""
        count, _, side, _ = colors.shape
        sites = torch.tensor(PATTERN).repeat(side // 6, side // 6).expand(count, 1, side, side)
        mosaic, (linear, (first, *others)) = colors.gather(1, sites), self.filters()
        features = functional.conv2d(mosaic, first, stride=CELL, padding=REACH)
        for each in others:
            features = functional.conv2d(features.relu(), each, padding="same")
        cells = features + functional.conv2d(mosaic, linear, stride=CELL, padding=REACH)
        found = cells.unflatten(1, (CELL, CELL, 3)).permute(0, 3, 4, 1, 5, 2).reshape(colors.shape)
        cell = torch.arange(side) // CELL
        return torch.where((cell[:, None] + cell) % 2 == 1, found.flip(1), found)

    def _summing_to_zero(self, filters: Tensor) -> Tensor:
        means = (filters * self.sites).sum(dim=(2, 3), keepdim=True) / self.sites.sum(
            dim=(1, 2), keepdim=True
        )
        return filters - (means * self.sites).sum(dim=1, keepdim=True)


def _pieces() -> Tensor:
    """Of the photos, in linear light."""

    def linear(file: Path | io.BytesIO) -> Tensor:
        return torch.tensor(SRGB.curve.decode(np.array(Image.open(file).convert("RGB")) / np.float32(255)))

    photos = [linear(path).permute(2, 0, 1) for path in sorted(SHARED.glob("finished/*.jpg"))[::2]]
    for name in ("cid22", "flowers"):
        with zipfile.ZipFile(SHARED / f"photos/{name}.zip") as archive:
            files = [io.BytesIO(archive.read(each)) for each in archive.namelist() if each.endswith(".webp")]
        photos += [functional.avg_pool2d(linear(file).permute(2, 0, 1), 2) for file in files]
    pieces = (photo.unfold(1, _SIDE, 23).unfold(2, _SIDE, 23) for photo in photos)
    return torch.cat([each.permute(1, 2, 0, 3, 4).flatten(0, 1) for each in pieces])


def _batch(pieces: Tensor) -> tuple[Tensor, Tensor]:
    """The square roots that a sensor would give, and those without its noise."""

    def uniform(low: float, high: float, channels: int = 1) -> Tensor:
        return low + (high - low) * torch.rand(_BATCH, channels, 1, 1)

    colors = pieces[torch.randint(len(pieces), (_BATCH,))].flip([d for d in (1, 2, 3) if torch.rand(1) < 0.5])
    colors = colors.transpose(2, 3) if torch.rand(1) < 0.5 else colors
    # Fine stripes, as of cloth or a fence, are where false colours show most, and the photos have few.
    places = torch.arange(_SIDE)
    stripes = torch.sin(uniform(-2.2, 2.2) * places + uniform(-2.2, 2.2) * places[:, None] + uniform(0, 7))
    colors = colors * (1 + uniform(-5, 0.9).clamp(min=0) * stripes)
    # A sensor's colours are duller than a finished photo's.
    colors = colors.lerp(colors.mean(dim=1, keepdim=True), uniform(-0.4, 1.1).clamp(0, 1))
    colors = colors * 2 ** (uniform(-0.3, 0.3, channels=3) + uniform(-1.5, 0.5))

    kernels = torch.exp(-0.5 * (torch.arange(-3, 4) / uniform(0.01, 0.9).repeat_interleave(3, dim=0)) ** 2)
    kernels /= kernels.sum(dim=3, keepdim=True)
    planes = functional.pad(colors, [3] * 4, "reflect").flatten(0, 1)
    for kernel in (kernels, kernels.transpose(2, 3)):
        planes = functional.conv2d(planes, kernel, groups=len(kernel))
    colors = planes.view(colors.shape)
    noisy = colors + uniform(-0.04, 0.06).clamp(min=0) * (colors + 0.005).sqrt() * torch.randn_like(colors)
    first, second = (((each + PEDESTAL).clamp(0, 1)).sqrt() for each in (noisy, colors))
    return first, second


def _as_onnx(network: Network) -> bytes:
    linear, layers = network.filters()
    nodes, previous = [helper.make_node("Conv", ["mosaic", "w0"], ["0"], strides=[CELL] * 2)], "0"
    for number, each in enumerate(layers[1:], 1):
        nodes += [
            helper.make_node("Relu", [previous], [f"relu{number}"]),
            helper.make_node(
                "Conv", [f"relu{number}", f"w{number}"], [str(number)], pads=[each.shape[3] // 2] * 4
            ),
        ]
        previous = str(number)
    nodes += [
        helper.make_node("Conv", ["mosaic", f"w{len(layers)}"], ["linear"], strides=[CELL] * 2),
        helper.make_node("Add", [previous, "linear"], ["sum"]),
        helper.make_node("Transpose", ["sum"], ["cells"], perm=[0, 2, 3, 1]),
    ]
    graph = helper.make_graph(
        nodes,
        "x-trans",
        [helper.make_tensor_value_info("mosaic", onnx.TensorProto.FLOAT, [1, 1, "height", "width"])],
        [helper.make_tensor_value_info("cells", onnx.TensorProto.FLOAT, [1, "down", "across", _OUTPUTS])],
        [numpy_helper.from_array(each.detach().numpy(), f"w{n}") for n, each in enumerate([*layers, linear])],
    )
    made = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    helper.set_model_props(made, model.properties("x-trans"))
    return bytes(made.SerializeToString())


def main(output: Path, steps: int) -> None:
    torch.manual_seed(0)
    pieces, network = _pieces(), Network()
    optimizer = torch.optim.Adam(network.parameters(), betas=(0.9, 0.99))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 6e-3, steps, pct_start=0.05, cycle_momentum=False
    )
    for step in range(1, steps + 1):
        given, wanted = _batch(pieces)
        errors = (network(given) - wanted)[..., _BORDER:-_BORDER, _BORDER:-_BORDER]
        # The logarithm makes it each piece's PSNR. A false colour counts more than an error in brightness.
        false_colors = errors - errors.mean(dim=1, keepdim=True)
        loss = ((errors.square() + false_colors.square()).mean(dim=(1, 2, 3)) + 5e-5).log().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 1000 == 0 or step == steps:
            print(step, f"{loss.item():.2f}", flush=True)
            output.write_bytes(_as_onnx(network))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 12_000)
