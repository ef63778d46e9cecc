"""Carrying a light from one photo to another, whose RGB may be different."""

from dataclasses import replace

import numpy as np

from truewhite.color import Array
from truewhite.color.xyz import xy_to_xyz, xyz_to_xy
from truewhite.correction.correction import Correction
from truewhite.correction.options import AssignedLight, Chromaticity
from truewhite.correction.taste import light_to_leave_cast
from truewhite.errors import TruewhiteError
from truewhite.estimation.chroma import clip_to_gamut
from truewhite.estimation.measure import light_at
from truewhite.estimation.measurement import Measurement
from truewhite.estimation.mixing import NO_MIXING
from truewhite.formats.info import PhotoInfo, Rgb, without_serial

_ASSUMED = (
    "it is from another camera or kind of file than the reference, so check it: the result is right only if "
    "both were shot with the same white balance setting"
)


def light_of_reference(reference: Correction, camera: str | None = None) -> AssignedLight:
    """The light that a correction makes white, for another photo, whose `camera` may be known."""
    info = reference.info
    x, y = info.matrices.chromaticity(reference.light).tolist()
    light, cast = ((x, y), _cast_in_jpeg(reference.light, info)) if info.is_raw else (None, (x, y))
    # A stored correction has no serial number.
    is_alike = info.has_camera_matrix or camera is None or info.camera in ("", camera, without_serial(camera))
    origin = info.kind if is_alike else "another camera"
    return AssignedLight(
        "reference", light, cast, origin, mixing=reference.mixing, mood=reference.estimate.mood
    )


def for_jpeg_of(raw: Correction, assigned: AssignedLight) -> AssignedLight:
    """What makes white surfaces in the camera's JPEG come out as they do in its corrected RAW file."""
    found = raw.estimate
    cast = applied = _cast_in_jpeg(found.illuminant, raw.info)
    if cast and found.applied:
        # A JPEG is not corrected in the sensor's primaries, so the same light would leave another cast.
        wanted = _balanced(found.illuminant, found.applied, raw.info)
        applied = _chromaticity(light_to_leave_cast(wanted, xy_to_xyz(np.array(cast))))
    return replace(assigned, light=None, cast=cast, applied=applied, origin=None)


def convert_assigned_light(assigned: AssignedLight, info: PhotoInfo) -> Measurement:
    """The light in this photo's RGB."""
    is_alike = assigned.origin in (None, info.kind)
    if info.is_raw and is_alike and assigned.light:
        light = light_at(np.array(assigned.light), info)
    elif assigned.cast is None or info.as_shot is None:
        raise TruewhiteError(
            "the reference is another kind of file, and one of them has no as-shot white balance; "
            "use a reference from the same camera and format"
        )
    elif info.is_raw:
        as_shot = np.array(info.as_shot)
        cast = np.linalg.solve(info.matrices.balanced_to_xyz(as_shot), xy_to_xyz(np.array(assigned.cast)))
        light = clip_to_gamut(as_shot * cast)
    else:
        light = clip_to_gamut(info.matrices.light(np.array(assigned.cast)))
    return Measurement(
        assigned.method,
        light,
        note=None if is_alike else _ASSUMED,
        uncertainty=assigned.uncertainty,
        calibration=assigned.calibration,
        group=assigned.group,
        mixing=NO_MIXING if info.is_raw else assigned.mixing,
        risk=None if info.is_raw else assigned.risk,
        mood=assigned.mood,
    )


def _cast_in_jpeg(light: Rgb, raw: PhotoInfo) -> Chromaticity | None:
    """The colour that a RAW file's light has in the camera's own JPEG."""
    return None if raw.as_shot is None else _chromaticity(_balanced(light, raw.as_shot, raw))


def _balanced(color: Rgb, white: Rgb, raw: PhotoInfo) -> Array:
    """A colour of the sensor's in XYZ, once the light `white` has been made white."""
    return np.asarray(raw.matrices.balanced_to_xyz(np.array(white)) @ np.divide(color, white))


def _chromaticity(xyz: Array) -> Chromaticity:
    x, y = xyz_to_xy(np.maximum(xyz, 1e-3 * xyz.max())).tolist()
    return x, y
