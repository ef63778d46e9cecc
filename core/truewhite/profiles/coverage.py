"""Whether patches reach all the colours that their profile will be asked for."""

import numpy as np

from truewhite.color import Array
from truewhite.color.grid import nodes_of
from truewhite.profiles.patches import Patches, chart_lab
from truewhite.profiles.physical import compress_chroma

_CORNERS = ("black", "blue", "green", "cyan", "red", "magenta", "yellow", "white")  # as in nodes_of(2)
_ON_CHART = (23, 12, 13, 17, 14, 16, 15, 18)  # the ColorChecker's patch for each
_PRIMARIES = (0, 1, 2, 4, 7)
_FAR_IN_CUBE, _FAR_IN_LAB = 0.62, 30.0
_NEAR_IN_CUBE, _MOST_UNCOVERED = 0.38, 0.15


def uncovered(patches: Patches) -> list[str]:
    """A note if some colours are far from every patch. The cross-validated error says nothing about those."""
    if patches.device_class == "input":  # real surfaces fill only part of a sensor's cube
        is_missing = (
            _distances(compress_chroma(chart_lab()[list(_ON_CHART)]), compress_chroma(patches.lab))
            > _FAR_IN_LAB
        )
    else:
        is_missing = _distances(nodes_of(2), patches.rgb) > _FAR_IN_CUBE
    if patches.device_class == "display":  # its light adds up, so ramps of the primaries give the rest
        is_missing &= np.isin(np.arange(8), _PRIMARIES)
    if is_missing.any():
        lack = f"none is near {', '.join(np.compress(is_missing, _CORNERS))}"
    elif patches.device_class != "input" and _stops_short(patches.rgb):
        lack = "they keep to a part of the range of values"
    elif patches.device_class == "output" and (share := _share_uncovered(patches.rgb)) > _MOST_UNCOVERED:
        lack = f"{share:.0%} of it is far from any"
    else:
        return []
    return [
        f"the patches do not cover the colour cube: {lack}. "
        "The profile may be far less accurate there than reported; measure more patches"
    ]


def _stops_short(rgb: Array) -> bool:
    is_nearly_all_dark = np.percentile(rgb.max(axis=1), 90) < 0.65
    return bool(is_nearly_all_dark or rgb.max(axis=0).min() < 0.8 or rgb.min(axis=0).max() > 0.25)


def _share_uncovered(rgb: Array) -> float:
    return float(np.mean(_distances(nodes_of(7), rgb) > max(_NEAR_IN_CUBE, 1.2 * len(rgb) ** (-1 / 3))))


def _distances(places: Array, patches: Array) -> Array:
    """From each place to the nearest patch."""
    return np.array([np.linalg.norm(patches - place, axis=1).min() for place in places])
