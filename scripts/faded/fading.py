"""Fading a picture's dyes, and scanning it. Colours are (batch, 3, places), in linear sRGB.

Which dye of each material goes first follows the usual accounts, such as Wilhelm and Brower, The Permanence
and Care of Color Photographs (1993). The rates are our own, and are varied at random, as storage varies.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from truewhite.training.random_draws import sometimes, uniform
from truewhite.training.scene.colors import decode, encode

Dyes = tuple[float, float, float]  # cyan, magenta and yellow


class Material(NamedTuple):
    in_the_dark: Dyes  # each dye's rate of loss; dense and thin parts lose the same share
    in_light: Dyes  # thin parts lose the larger share
    stain: float  # the density that the paper gains in blue


MATERIALS = {
    "Ektacolor paper of the 1970s, in an album": Material((1, 0.15, 0.35), (0, 0, 0), 0.3),
    "Agfacolor Type 4 paper": Material((1.5, 0.15, 0.3), (0, 0, 0), 0.25),
    "early Kodacolor paper": Material((0.3, 0.4, 0.2), (0.1, 0.5, 0.2), 0.7),
    "Ektacolor paper, on a wall": Material((0.3, 0.1, 0.1), (0.4, 1.5, 0.8), 0.15),
    "Ektachrome E-3 and Eastman Color film": Material((1.2, 0.1, 0.8), (0, 0, 0), 0.05),
    "Kodachrome, often projected": Material((0.05, 0.05, 0.35), (0.1, 0.7, 0.2), 0),
}
# The density of each dye (a column) in red, green and blue. No dye absorbs only its own third of the light.
_ABSORPTION = torch.tensor([[0.9, 0.09, 0.01], [0.17, 0.76, 0.07], [0.08, 0.2, 0.72]])
_STAIN = torch.tensor([[0.15], [0.4], [1.0]])


def faded_scan(right: Tensor) -> Tensor:
    """Encoded from 0 to 1."""
    scan = sometimes(0.8, _scanned(_faded(right)), _by_curves(encode(right)))
    scan = sometimes(0.05, encode(right), scan)
    return (scan + 0.006 * _each(0, 1, right) ** 2 * torch.randn_like(scan)).clamp(0, 1)


def _faded(right: Tensor) -> Tensor:
    count = len(right)
    chosen = torch.randint(len(MATERIALS), (count,))
    dark, light, stain = (torch.tensor(column)[chosen] for column in zip(*MATERIALS.values(), strict=True))
    age = _each(0.15, 1.1, right)
    dark, light = (age * rates[..., None] * (0.3 * torch.randn(count, 3, 1)).exp() for rates in (dark, light))
    dark = sometimes(0.2, _per_dye(0, 0.9, right), dark + sometimes(0.45, _each(0, 0.55, right), 0.0))
    light = light + sometimes(0.25, _each(0, 0.8, right), 0.0)

    purity = sometimes(0.75, _each(0.3, 1.3, right), 0.0) * (0.3 * torch.randn(count, 3, 3)).exp()
    absorption = torch.eye(3).lerp(_ABSORPTION, purity)
    absorption = absorption / absorption.sum(2, keepdim=True)
    black = 10 ** -_each(1.8, 3.2, right)
    dyes = absorption.inverse() @ -(black + (1 - black) * right).log10()
    # Some dyes fade faster where they are dense.
    dyes = (
        dyes * (-dark * (1 + sometimes(0.5, _each(-0.1, 0.3, right), 0.0) * (dyes.clamp(0, 2) - 0.7))).exp()
    )
    dyes = dyes - (1 - (-light).exp()) * 0.75 * (1 - (-dyes.clamp(min=0) / 0.75).exp())
    hue = _STAIN * (0.35 * torch.randn(count, 3, 1)).exp()
    return 10 ** -(absorption @ dyes + age * stain[:, None, None] * _each(0.2, 1.3, right) * hue)


def _scanned(linear: Tensor) -> Tensor:
    flare = sometimes(0.6, 0.08 * _each(0, 1, linear) ** 2 * _per_dye(0.6, 1.4, linear), 0.0)
    exposure = sometimes(0.35, _each(0.75, 1.1, linear) * _per_dye(0.95, 1.05, linear), 1.0)
    scan = encode(exposure * (flare + (1 - flare) * linear)) ** sometimes(
        0.35, _each(0.85, 1.15, linear), 1.0
    )
    # Many scanners' programs stretch the contrast, though they leave the cast.
    low, high = scan.amin((1, 2), keepdim=True), scan.amax((1, 2), keepdim=True)
    return sometimes(0.15, (scan - 0.8 * low) / (high - 0.8 * low + 0.02), scan)


def _by_curves(encoded: Tensor) -> Tensor:
    """Any mix of pale blacks, dull whites and bent curves, for what the materials above do not cover."""
    grey = encoded.mean(1, keepdim=True)
    encoded = grey.lerp(encoded, sometimes(0.6, _each(0.5, 1, encoded), 1.0)).clamp(1e-4, 1)
    bent = encoded ** (_per_dye(-0.45, 0.3, encoded) * _each(0, 1, encoded)).exp()
    bent = sometimes(0.3, encode(decode(bent) * _per_dye(0.6, 1, encoded) + _per_dye(0, 0.1, encoded)), bent)
    black, white = (_per_dye(0, 1, encoded) * _each(0.05, most, encoded) for most in (0.5, 0.3))
    return black + (1 - white - black) * bent


def _each(low: float, high: float, colors: Tensor) -> Tensor:
    return uniform(low, high, len(colors), 1, 1)


def _per_dye(low: float, high: float, colors: Tensor) -> Tensor:
    return uniform(low, high, len(colors), 3, 1)
