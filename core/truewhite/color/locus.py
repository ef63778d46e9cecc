"""A light as a temperature and a gain on green, the two main sliders that RawTherapee has.

The temperature is that of the black body, up to 4000 K, or the daylight whose blue and red are in the same
ratio in linear sRGB, as its copy of the CIE 1964 observer sees them.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from truewhite.color import Array, spectra
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import xy_to_xyz

LAST_BLACK_BODY = 4000
# Later versions go further than 5.9, whose limits these are.
_GREENS, _EQUALIZERS = (0.02, 10.0), (0.8, 1.5)


@cache
def _branches() -> tuple[Array, Array]:
    """Rows of kelvin, blue over red and green over red: for black bodies, and for daylight."""
    table = spectra.table("locus")
    red, green, blue = SRGB.from_xyz() @ xy_to_xyz(table[:, 1:]).T
    rows = np.column_stack([table[:, 0], blue / red, green / red])
    return rows[rows[:, 0] <= LAST_BLACK_BODY], rows[rows[:, 0] > LAST_BLACK_BODY]


def temperature_and_green(light: Array) -> tuple[int, float, bool]:
    """For a light in linear sRGB; and whether the two can express it."""
    red, green, blue = np.maximum(light / np.abs(light).max(), (1e-3, 1e-3, -1))
    black_body, daylight = _branches()
    kelvin, blues, greens = (black_body if blue / red <= black_body[-1, 1] else daylight).T
    temperature = round(1 / float(np.interp(blue / red, blues, 1 / kelvin)))
    gain = float(np.interp(-1 / temperature, -1 / kelvin, greens) * red / green)
    is_reached = blues[0] <= blue / red <= blues[-1] and _GREENS[0] <= gain <= _GREENS[1]
    return temperature, float(np.clip(gain, *_GREENS)), bool(is_reached)


@cache
def outermost_settings() -> tuple[Array, Array]:
    """Rows of temperature, green and blue/red equalizer, and their lights in linear sRGB.

    They are all that lies at or beyond the limits of the first two. The equalizer scales X one way and Z the
    other, for red and blue only.
    """
    table, greens = spectra.table("locus"), np.geomspace(*_GREENS, 400)
    places = np.arange(len(table))
    edges: list[tuple[ArrayLike, ...]] = [
        (places[[0, -1]], greens, np.linspace(*_EQUALIZERS, 141)),
        (places, _GREENS, [1]),
    ]
    place, green, equalizer = np.hstack([np.reshape(np.meshgrid(*edge), (3, -1)) for edge in edges])
    rows = table[place.astype(int)]
    xyz, scale = xy_to_xyz(rows[:, 1:]), (3 - equalizer) / 2
    lights = (xyz * scale[:, None] ** [1, 0, -1]) @ SRGB.from_xyz().T
    lights[:, 1] = xyz @ SRGB.from_xyz()[1] / green
    return np.column_stack([rows[:, 0], green, equalizer]), lights
