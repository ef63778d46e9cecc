"""Faded prints for tests, samples and benchmarks. The model is trained on another simulation."""

from collections.abc import Callable

import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SRGB

_WAVELENGTHS = np.arange(400, 701, 10.0)
_BLACK = 0.003


def _bell(peak: float, width: float) -> Array:
    return np.asarray(np.exp(-(((_WAVELENGTHS - peak) / width) ** 2) / 2))


# Like those of chromogenic papers: magenta takes some blue too, and cyan some of everything.
_DYES = np.array(
    [_bell(660, 55) + 0.12 * _bell(410, 40), _bell(540, 40) + 0.2 * _bell(430, 30), _bell(445, 38)]
)
_STAIN = np.exp((400 - _WAVELENGTHS) / 90)
_SCANNER = np.array([_bell(peak, 20) / _bell(peak, 20).sum() for peak in (620, 540, 455)])

# What becomes of the amounts of cyan, magenta and yellow at an age from 0 to 1, and the stain at 1.
KINDS: dict[str, tuple[Callable[[Array, float], Array], float]] = {
    "red": (lambda dyes, age: dyes / (1 + age * np.array([1.0, 0.1, 0.35]) * (1 + 0.5 * dyes)), 0.2),
    "magenta": (lambda dyes, age: dyes * np.array([0.45, 0.92, 0.5]) ** age, 0.03),
    "yellow": (lambda dyes, age: dyes * np.array([0.75, 0.6, 0.85]) ** age, 0.9),
    "green": (lambda dyes, age: np.hypot(dyes, loss := age * np.array([0.2, 0.8, 0.4])) - loss, 0.15),
    "pale": (lambda dyes, age: dyes / (1 + age * np.array([0.9, 0.6, 0.8])), 0.4),
}


def faded(pixels: Array, kind: str, age: float = 1.0) -> Array:
    """From 8-bit sRGB to a scan of its faded print, in the same."""
    fade, stain = KINDS[kind]
    linear = _BLACK + (1 - _BLACK) * SRGB.curve.decode(pixels / 255)
    dyes = -np.log10(linear) @ np.linalg.inv(_DYES @ _SCANNER.T)
    old = fade(dyes.clip(0), age) + dyes.clip(max=0)
    fresh, aged = (
        10**-density @ _SCANNER.T for density in (dyes @ _DYES, old @ _DYES + age * stain * _STAIN)
    )
    return np.asarray(np.rint(255 * SRGB.curve.encode((linear * aged / fresh).clip(0, 1))), np.uint8)
