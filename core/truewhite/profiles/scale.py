"""The scale of a table's device values, which few files state."""

from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.color.difference import delta_e2000
from truewhite.color.xyz import xyz_to_lab
from truewhite.errors import TruewhiteError
from truewhite.profiles.device import Device
from truewhite.profiles.folds import far_apart
from truewhite.storage.tables.measurements import Measurements

_USUAL: tuple[float, ...] = (1, 100, 255, 511, 1023, 2047, 4095, 16383, 65535)
_OF_SENSORS = (511, 1023, 2047, 4095, 16383)  # a linear 16-bit picture may stay below these too
_RARE = (8191, 32768)  # only a profile can tell these from a dark 16-bit picture
_WHEN_REACHED = (256, 1024, 4096, 16384, 32768, 65536)  # 32,768 is Photoshop's
_LEEWAY = 0.02  # of full scale, for noise
_NEAR = 1.6  # a perfect white lies within this factor of full scale; 100 and 255 are its square apart
_FITS = 8.0  # the median dE2000 below which a profile is plainly of these values


def scaled_values(
    path: Path, found: Measurements, xyz: Array, full_scale: float | None, device: Device | None = None
) -> tuple[Array, list[str]]:
    """The device values from 0 to 1, and a note if their scale is in doubt.

    `xyz` holds the patches' colours, and `device` is a profile that should describe them.
    """
    values, notes = found.device_values, []
    if values is None or not values.any():
        raise TruewhiteError(f"{path}: it has no device values R, G and B")
    scale = full_scale or found.full_scale
    if scale is None:
        scale, reason = _by_lightness(values, xyz)
        if device and (better := _by_profile(values, xyz, device)):
            reason = None if better == scale else "which fits the profile best"
            scale = better
        if reason:
            notes.append(f"took the device values to run to {scale:g}, {reason}; if not, give --full-scale")
    if values.min() < -_LEEWAY * scale or values.max() > (1 + _LEEWAY) * scale:
        raise TruewhiteError(
            f"{path}: some device values lie outside 0 to {scale:g}; give their full scale with --full-scale"
        )
    return np.clip(values / scale, 0, 1), notes


def _scales_holding(top: float) -> list[float]:
    holding = [scale for scale in _USUAL if top <= scale * (1 + _LEEWAY * (scale in (1, 255)))]
    return [top] * (top in _WHEN_REACHED) + holding or [_USUAL[-1]]


def _by_lightness(values: Array, xyz: Array) -> tuple[float, str | None]:
    """The likeliest scale, and the reason for it unless it is beyond doubt."""
    top, white = float(values.max()), _value_of_white(values, xyz)
    scales = _scales_holding(top)
    least, why = scales[0], "judging by the patches' lightness" if white else "though they stop short of it"
    has_room = white is None or white < _NEAR * least
    if least == 1 or top > max(_RARE) or (top == least and has_room):
        return least, None
    if top == least != 100:  # a dark material; but any set may stop at a round 100
        return least, "which they reach though no patch is light"
    if least == 255 and has_room and (white is None or white > least / _NEAR**2):
        return least, None
    for scale in scales[:-1]:
        if scale in _OF_SENSORS and not (white and white > scale / _NEAR):
            continue
        if white is None or white < _NEAR * scale:
            return scale, why
    return _USUAL[-1], "as in 16 bits, though they stay under half of that"


def _value_of_white(values: Array, xyz: Array) -> float | None:
    """The device value that a perfect white would have, if values rise as a power of luminance."""
    levels, luminance = values @ (0.25, 0.65, 0.1), xyz[:, 1]
    is_used = (levels > 0) & (luminance > max(np.median(luminance) / 2, 0))  # flare bends the shadows
    if is_used.sum() > 6:  # and colours stray from the curve of the greys
        saturation = np.ptp(values, axis=1) / np.maximum(levels, 1e-9)
        is_used &= saturation <= np.median(saturation[is_used])
    if not is_used.any():
        return None
    levels, luminance = np.log(levels[is_used]), np.log(luminance[is_used])
    power = np.polyfit(luminance, levels, 1)[0] if np.ptp(luminance) > 0.5 else 0.45
    if power < 0.1:  # as on a negative
        return None
    # A display's luminance is on no scale, and may pass 1.
    return float(np.exp(np.median(levels + min(power, 1.2) * (max(luminance.max(), 0) - luminance))))


def _by_profile(values: Array, xyz: Array, device: Device) -> float | None:
    """The one scale on which the profile gives the measured colours, if there is one."""
    few, top = far_apart(values, 64), float(values.max())
    scales = [*_scales_holding(top), *(scale for scale in _RARE if top < scale)]
    lab = xyz_to_lab(xyz[few])
    errors = [np.median(delta_e2000(device.measured(values[few] / scale), lab)) for scale in scales]
    best = int(np.argmin(errors))
    is_alone = sum(error < 2 * errors[best] for error in errors) == 1
    return scales[best] if errors[best] < _FITS and is_alone else None
