"""From patches to a model of the device, with an honest idea of its error."""

from dataclasses import dataclass

import numpy as np

from truewhite.color import Array
from truewhite.color.difference import delta_e2000
from truewhite.errors import TruewhiteError
from truewhite.profiles.blend import GROSS, Blend
from truewhite.profiles.folds import Method, Model, far_apart, held_out
from truewhite.profiles.matrix import for_linear_values, with_curves
from truewhite.profiles.patches import Patches
from truewhite.profiles.rivals import RIVALS

FEWEST = 12
_MOST_USED = 3000
_FLAT = 0.02  # the narrowest spread of the patches over their widest
_HOPELESS = 12.0  # a median error that no sound measurements give


@dataclass(frozen=True)
class Misread:
    name: str
    distance: float  # in Lab, from what its neighbours suggest
    is_left_out: bool


@dataclass(frozen=True, eq=False)
class Fit:
    patches: Patches  # those that were used
    model: Model
    errors: Array  # CIEDE2000 of each patch, by a model that has not seen it
    misread: list[Misread]


def fit(patches: Patches, method: str | Method = "auto", keeps_all: bool = False, folds: int = 8) -> Fit:
    _check(patches)
    if len(patches.names) > _MOST_USED:
        patches = patches.without(
            np.delete(np.arange(len(patches.names)), far_apart(patches.rgb, _MOST_USED)).tolist()
        )
    blend = Blend(patches.rgb, patches.lab)
    suspects = blend.misread()
    dropped = [index for index, distance in suspects.items() if distance > GROSS and not keeps_all]
    misread = [
        Misread(patches.names[index], distance, index in dropped) for index, distance in suspects.items()
    ]
    if dropped:
        patches = patches.without(dropped)
        _check(patches)
        blend = Blend(patches.rgb, patches.lab)
    if np.median(delta_e2000(blend.held_out, patches.lab)) > _HOPELESS:
        raise TruewhiteError("the colours do not follow the device values: are the rows in the same order?")

    # A table would tie a camera to the chart's exposure.
    if method == "auto" and not patches.is_raw:
        return Fit(patches, blend, delta_e2000(blend.held_out, patches.lab), misread)
    if isinstance(method, str):
        matrix = for_linear_values if patches.is_raw else with_curves
        method = RIVALS.get(method, matrix)
    predicted = held_out(method, patches.rgb, patches.lab, folds)
    return Fit(patches, method(patches.rgb, patches.lab), delta_e2000(predicted, patches.lab), misread)


def _check(patches: Patches) -> None:
    if (count := len(np.unique(patches.rgb, axis=0))) < FEWEST:
        raise TruewhiteError(f"it has {count} different patches, and a profile needs at least {FEWEST}")
    for what, values in (("device values", patches.rgb), ("measured colours", patches.lab)):
        spreads = np.linalg.svd(values - values.mean(axis=0), compute_uv=False)
        if spreads[2] <= _FLAT * spreads[0]:
            raise TruewhiteError(
                f"its {what} lie on one line or plane, as greys do: it needs patches of all hues"
            )
