"""Colour spaces that are named by the code points of ITU-T H.273, as in HEIC, AVIF and PNG."""

from functools import cache

import numpy as np

from truewhite.color.spaces import DISPLAY_P3, LINEAR, LINEAR_REC2020, SRGB, SRGB_CURVE, Curve, RgbSpace
from truewhite.color.xyz import xy_to_xyz
from truewhite.errors import unsupported

UNSPECIFIED = 2
_NTSC = RgbSpace("SMPTE 170M", ((0.630, 0.340), (0.310, 0.595), (0.155, 0.070)), SRGB.white, LINEAR)
_PRIMARIES = {
    1: SRGB,
    UNSPECIFIED: SRGB,
    5: RgbSpace("PAL", ((0.64, 0.33), (0.29, 0.60), (0.15, 0.06)), SRGB.white, LINEAR),
    6: _NTSC,
    7: _NTSC,
    9: RgbSpace("Rec. 2020", LINEAR_REC2020.primaries, SRGB.white, LINEAR),
    11: RgbSpace("DCI-P3", DISPLAY_P3.primaries, xy_to_xyz(np.array([0.314, 0.351])), LINEAR),
    12: DISPLAY_P3,
}
_VIDEO_CURVE = Curve(1 / 0.45, 1 / 1.099, 0.099 / 1.099, 1 / 4.5, 0.081)
_CURVES = {
    **dict.fromkeys((1, 6, 14, 15), _VIDEO_CURVE),
    **dict.fromkeys((UNSPECIFIED, 13), SRGB_CURVE),
    4: Curve(2.2),
    5: Curve(2.8),
    8: LINEAR,
}
_HDR_CURVES = {16: "PQ", 18: "HLG"}


def refuse_hdr(transfer: int, format_name: str) -> None:
    """Such a picture has no fixed white, on which the estimate and the sparing of highlights rest."""
    if transfer in _HDR_CURVES:
        raise unsupported(f"HDR {format_name} (with the {_HDR_CURVES[transfer]} curve)")


@cache
def space_of(primaries: int, transfer: int, format_name: str) -> RgbSpace:
    refuse_hdr(transfer, format_name)
    if primaries not in _PRIMARIES or transfer not in _CURVES:
        raise unsupported(f"{format_name} in the colour space {primaries}/{transfer} (CICP)")
    like, curve = _PRIMARIES[primaries], _CURVES[transfer]
    if curve == like.curve:
        return like
    return RgbSpace(f"{like.name} primaries, CICP curve {transfer}", like.primaries, like.white, curve)
