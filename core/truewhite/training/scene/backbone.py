"""What a picture shows, as MobileNetV3-large (Howard et al. 2019) learned to see it on ImageNet.

It is never trained here, and it sees no colour. So a photo's features are worked out once, and serve for
every cast that the photo is given.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

# Each block: its inner channels, kernel size, stride, output channels, and the channels of its attention.
_BLOCKS = (
    *((16, 3, 1, 16, 0), (64, 3, 2, 24, 0), (72, 3, 1, 24, 0)),
    *((72, 5, 2, 40, 24), (120, 5, 1, 40, 32), (120, 5, 1, 40, 32)),
    *((240, 3, 2, 80, 0), (200, 3, 1, 80, 0), (184, 3, 1, 80, 0), (184, 3, 1, 80, 0)),
    *((480, 3, 1, 112, 120), (672, 3, 1, 112, 168)),
    *((672, 5, 2, 160, 168), (960, 5, 1, 160, 240), (960, 5, 1, 160, 240)),
)
_FIRST_WITH_HARDSWISH = 6
_TAPPED = (5, 11, 14)  # the last blocks at 1/8, 1/16 and 1/32 of the picture's size
CHANNELS = tuple(_BLOCKS[number][3] for number in _TAPPED)


class Convolution(nn.Module):
    """With its batch norm folded in. The weights are stored at half precision, which halves the file."""

    weight: Tensor
    bias: Tensor

    def __init__(self, inputs: int, outputs: int, size: int = 1, stride: int = 1, groups: int = 1) -> None:
        super().__init__()
        self.register_buffer("weight", torch.zeros(outputs, inputs // groups, size, size, dtype=torch.half))
        self.register_buffer("bias", torch.zeros(outputs))
        self._stride, self._padding, self._groups = stride, size // 2, groups

    def forward(self, planes: Tensor) -> Tensor:
        weight = self.weight.float()
        return functional.conv2d(planes, weight, self.bias, self._stride, self._padding, groups=self._groups)


class _Block(nn.Module):
    def __init__(self, number: int) -> None:
        super().__init__()
        inputs = _BLOCKS[max(number - 1, 0)][3]
        inner, size, stride, outputs, attention = _BLOCKS[number]
        self.widen = Convolution(inputs, inner) if number else None
        self.spread = Convolution(inner, inner, size, stride, groups=inner)
        self.attention = (
            nn.Sequential(
                Convolution(inner, attention), nn.ReLU(), Convolution(attention, inner), nn.Hardsigmoid()
            )
            if attention
            else None
        )
        self.narrow = Convolution(inner, outputs)
        self.activate = nn.ReLU() if number < _FIRST_WITH_HARDSWISH else nn.Hardswish()
        self._adds_input = stride == 1 and inputs == outputs

    def forward(self, planes: Tensor) -> Tensor:
        inner = self.activate(self.spread(self.activate(self.widen(planes)) if self.widen else planes))
        if self.attention:
            inner = inner * self.attention(inner.mean((2, 3), keepdim=True))
        result: Tensor = self.narrow(inner)
        return result + planes if self._adds_input else result


class Backbone(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = Convolution(1, _BLOCKS[0][0], size=3, stride=2)
        self.blocks = nn.ModuleList(_Block(number) for number in range(len(_BLOCKS)))

    def forward(self, pictures: Tensor) -> list[Tensor]:
        """From encoded pictures (batch, 3, side, side) to three maps of features, the finest first."""
        grey = pictures.mean(1, keepdim=True)
        grey = grey - grey.mean((2, 3), keepdim=True)
        contrast = grey.square().mean((2, 3), keepdim=True).sqrt()
        planes, features = functional.hardswish(self.stem(1.2 * grey / (contrast + 0.03))), []
        for number, block in enumerate(self.blocks):
            planes = block(planes)
            if number in _TAPPED:
                features.append(planes)
        return features
