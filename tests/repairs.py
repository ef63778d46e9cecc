"""Scenes with two lights, and maps and restorations that no model had to find."""

import base64
from dataclasses import replace

import numpy as np

import truewhite
from scripts.simulate import with_cast
from tests.helpers import ROOT, still_life
from truewhite.estimation.light_map import SIDE
from truewhite.estimation.restoration import POINTS

TWO_LIGHTS, PRINT = ROOT / "sample_repairs/two_lights.jpg", ROOT / "sample_repairs/print.jpg"
CARDS = (16, 112, 32, 32), (208, 112, 32, 32)  # in `room`
STEPS = np.linspace(0, 1, POINTS)


def room(seed=0):
    """256 pixels square, in linear sRGB, with a grey card on each side."""
    linear = still_life(seed)
    for x, y, width, height in CARDS:
        linear[y - 4 : y + height + 4, x - 4 : x + width + 4] = 0.25
    return linear


def from_the_right(shape, width=0.1):
    """A lamp's share of the light, which falls off around the middle."""
    across = np.broadcast_to(np.linspace(-0.5, 0.5, shape[1]), shape[:2])
    return 1 / (1 + np.exp(-across / width))


def lit_by_two(linear, share, kelvins=(8000, 3600)):
    cooler, warmer = (with_cast(linear, kelvin) for kelvin in kelvins)
    return cooler + share[..., None] * (warmer - cooler)


def with_map(correction, cells, ratios=(0.8, 1, 1.3, 1.3, 1, 0.6)):
    cells = np.rint(255 * np.broadcast_to(cells, (SIDE, SIDE))).astype(np.uint8)
    return replace(
        correction,
        light_map=truewhite.LightMap.of(ratios, base64.urlsafe_b64encode(cells.tobytes()).decode()),
    )


def with_curves(correction, curves, matrix=(1, 0, 0, 0, 1, 0, 0, 0, 1)):
    numbers = [*np.broadcast_to(curves, (3, POINTS)).flat, *matrix]
    return replace(correction, restoration=truewhite.Restoration.of(numbers))


def untouched(photo):
    return truewhite.find_correction(photo, method="as-shot")
