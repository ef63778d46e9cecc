"""What a RAW file says about its light besides its pixels: the white balance, the exposure and the flash.

docs/accuracy.md says what the numbers were chosen on. Distances are in chroma.
"""

import numpy as np

from truewhite.color import Array
from truewhite.estimation.chroma import COLUMNS, NODES, STEP, bell_around, to_chroma, to_working_space
from truewhite.formats.info import BalanceMode, PhotoInfo

# For each mode: how much likelier a light is for being the as-shot one, and how far it may then be from it.
_AS_SHOT: dict[BalanceMode | None, tuple[float, tuple[float, float]]] = {
    "measured": (300, (0.06, 0.03)),
    "auto": (100, (0.06, 0.03)),
    "preset": (4, (0.1, 0.03)),
    None: (10, (0.1, 0.03)),
}
_LAMPLIGHT, _WARMTH_LEFT = 0.3, 0.07  # under about 4,600 K, cameras leave a share of the warmth
_CLEARLY = 0.044  # ten mired
_MOST_RISK = 0.1  # of ending up clearly worse than the camera
_AGREES_WITH_CARD = (0.06, 0.12)  # surely, and surely not
_OUTDOORS = (12, 14)  # exposure values: a bright room stays under the first
_DAYLIGHT = bell_around(np.array([0.05, 0]), np.array([0.4, 0.12]))
_FLASH = bell_around(np.array([0.07, 0]), np.array([0.15, 0.05]))


def likelihood_of_settings(info: PhotoInfo) -> Array:
    """For each light of the grid. It decides between lights that the picture allows, and rules none out."""
    likelihood = np.ones(len(NODES))
    if (as_shot := _as_shot(info)) is not None:
        odds, spread = _AS_SHOT[info.balance_mode]
        left = _WARMTH_LEFT * max(as_shot[0] - _LAMPLIGHT, 0) if info.balance_mode == "auto" else 0
        likelihood *= 1 + odds * bell_around(as_shot + np.array([left, 0]), np.array(spread))
    if info.has_camera_matrix:
        likelihood *= 1 + 5 * np.interp(info.exposure_value or 0, _OUTDOORS, (0, 1)) * _DAYLIGHT
        likelihood *= 1 + 2 * bool(info.flash_fired) * _FLASH
    return likelihood


def kept_near_camera(light: Array, belief: Array, info: PhotoInfo) -> Array:
    """A miss that the camera also made is forgiven, and a good frame that is spoiled is not."""
    # A preset is often a forgotten one, and staying near that would leave most of the cast.
    if (as_shot := _as_shot(info)) is None or info.balance_mode not in ("auto", "measured"):
        return light
    if info.balance_mode == "measured":  # a card is more exact than the model, unless the light has changed
        light = light + np.interp(np.linalg.norm(as_shot - light), _AGREES_WITH_CARD, (1, 0)) * (
            as_shot - light
        )
    # A move is clearly for the worse only if the truth lies short of its middle, by half of `_CLEARLY`.
    below = belief.reshape(-1, COLUMNS).sum(axis=0).cumsum()
    bluest, warmest = (
        np.interp((_MOST_RISK, 1 - _MOST_RISK), below, NODES[:COLUMNS, 0] + STEP[0] / 2) - as_shot[0]
    )
    move = np.clip(light[0] - as_shot[0], 2 * min(warmest, 0) - _CLEARLY, 2 * max(bluest, 0) + _CLEARLY)
    return np.array([as_shot[0] + move, light[1]])


def _as_shot(info: PhotoInfo) -> Array | None:
    return (
        None if info.as_shot is None else to_chroma(np.maximum(to_working_space(info) @ info.as_shot, 1e-6))
    )
