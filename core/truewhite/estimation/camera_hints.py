"""What a RAW file says about its light besides its pixels: the white balance, the exposure and the flash.

docs/accuracy.md says what the numbers were chosen on. Distances are in chroma.
"""

import numpy as np

from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.estimation.chroma import COLUMNS, NODES, STEP, bell_around, to_chroma, to_working_space
from truewhite.formats.info import PhotoInfo

# How much likelier a light is for being the as-shot one, and how far it may then be from that.
_TRUSTED_ODDS, _TRUSTED_SPREAD = {"measured": 300, "auto": 100}, np.array([0.06, 0.03])
_PRESET_ODDS, _PRESET_SPREAD = 3, np.array([0.14, 0.04])
_LAMPLIGHT, _WARMTH_LEFT = 0.3, 0.07  # under about 4,600 K, cameras leave a share of the warmth
_CLEARLY = 0.044  # ten mired
_MOST_RISK = 0.1  # of ending up clearly worse than the camera
_AGREES_WITH_CARD = (0.06, 0.12)  # surely, and surely not
_OUTDOORS = (12, 14)  # exposure values: a bright room stays under the first
_DAYLIGHT = bell_around(np.array([0.05, 0]), np.array([0.4, 0.12]))
_FLASH = bell_around(np.array([0.07, 0]), np.array([0.15, 0.05]))


def is_trusted(info: PhotoInfo) -> bool:
    """Whether the as-shot white balance was set for this scene. A preset is often a forgotten one."""
    return info.as_shot is not None and info.balance_mode in _TRUSTED_ODDS


def is_outdoors(info: PhotoInfo) -> bool:
    """Whether the scene was so bright that only the sun can have lit it."""
    return (info.exposure_value or 0) >= _OUTDOORS[1]


def likelihood_of_settings(info: PhotoInfo) -> Array:
    """For each light of the grid. It decides between lights that the picture allows, and rules none out."""
    likelihood = np.ones(len(NODES))
    if is_trusted(info):
        middle = _as_shot(info)
        if info.balance_mode == "auto":
            middle[0] += _WARMTH_LEFT * max(middle[0] - _LAMPLIGHT, 0)
        likelihood += _TRUSTED_ODDS[str(info.balance_mode)] * bell_around(middle, _TRUSTED_SPREAD)
    elif info.as_shot is not None:  # either it is close to the truth, or it says nothing
        distances = np.linalg.norm((NODES - _as_shot(info)) / _PRESET_SPREAD, axis=1)
        likelihood += _PRESET_ODDS * np.exp(-(distances**2) / 2)
    if info.has_camera_matrix:
        likelihood *= 1 + 5 * np.interp(info.exposure_value or 0, _OUTDOORS, (0, 1)) * _DAYLIGHT
        likelihood *= 1 + 2 * bool(info.flash_fired) * _FLASH
    return likelihood


def kept_near_camera(light: Array, belief: Array, info: PhotoInfo) -> Array:
    """A miss that the camera also made is forgiven, and a good frame that is spoiled is not."""
    if not is_trusted(info):
        return light
    as_shot = _as_shot(info)
    if info.balance_mode == "measured":  # a card is more exact than the model, unless the light has changed
        share = np.interp(np.linalg.norm(as_shot - light), _AGREES_WITH_CARD, (1, 0))
        light = light + share * (as_shot - light)
    # A move is clearly for the worse only if the truth lies short of its middle, by half of `_CLEARLY`.
    below = belief.reshape(-1, COLUMNS).sum(axis=0).cumsum()
    moves = NODES[:COLUMNS, 0] + STEP[0] / 2 - as_shot[0]
    bluest, warmest = np.interp((_MOST_RISK, 1 - _MOST_RISK), below, moves)
    move = np.clip(light[0] - as_shot[0], 2 * min(warmest, 0) - _CLEARLY, 2 * max(bluest, 0) + _CLEARLY)
    return np.array([as_shot[0] + move, light[1]])


def doubt_from_camera(light: Array, info: PhotoInfo) -> float:
    """In degrees. Cameras often find too little of a lamp's warmth, but seldom more than there is."""
    is_bluer = light[0] / light[2] < info.untouched[0] / info.untouched[2]
    return float(angular_error(light, info.untouched)) if is_trusted(info) and is_bluer else 0


def _as_shot(info: PhotoInfo) -> Array:
    return to_chroma(np.maximum(to_working_space(info) @ info.untouched, 1e-6))
