"""Photos of a simulated shoot: with times, camera names, charts and JPEG twins."""

import colour
import cv2
import numpy as np
from PIL import Image

from scripts.simulate import CAMERA, digitize, mosaic, save_dng
from tests.helpers import encoded
from truewhite.color.camera_matrices import CameraMatrices
from truewhite.color.spaces import SRGB
from truewhite.color.temperature import temperature_to_xy
from truewhite.formats.raw.dng import DngTag

OTHER_CAMERA = np.array([[0.94, -0.32, -0.08], [-0.45, 1.24, 0.23], [-0.09, 0.18, 0.69]])
_TAKEN, _MODEL, _EXIF = 36867, 272, 34665


def clock(seconds):
    return f"2026:06:01 {seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def shoot(path, linear, kelvin, seconds=None, matrix=CAMERA, preset=5500, model="Simulated", jpeg=None):
    """A DNG of a scene under a light; `jpeg` is where the camera puts its own rendering."""
    calibration = CameraMatrices((matrix,))
    light, as_shot = (calibration.light(temperature_to_xy(each, 5)) for each in (kelvin, preset))
    to_srgb = SRGB.from_xyz() @ calibration.balanced_to_xyz(light)
    sensor = linear @ np.linalg.inv(to_srgb).T * light / light[1]
    tags = {
        DngTag.COLOR_MATRIX: ("2i", matrix),
        DngTag.AS_SHOT_NEUTRAL: ("2I", as_shot),
        _MODEL: ("s", model),
    }
    exif = Image.Exif()
    if seconds is not None:
        tags[_TAKEN] = ("s", clock(seconds))
        exif.get_ifd(_EXIF)[_TAKEN] = clock(seconds)
    path.parent.mkdir(exist_ok=True)
    if jpeg:
        jpeg.parent.mkdir(exist_ok=True)
        Image.fromarray(encoded(sensor * as_shot[1] / as_shot @ to_srgb.T)).save(jpeg, quality=98, exif=exif)
    return save_dng(path, digitize(mosaic(sensor)), tags=tags)


def with_chart(linear, angle=0, pitch=40):
    """The scene at twice the size, with a ColorChecker in the middle."""
    linear = linear.repeat(2, axis=0).repeat(2, axis=1)
    patches = colour.xyY_to_XYZ([*colour.CCS_COLOURCHECKERS["BabelColor Average"].data.values()])
    colors = patches @ SRGB.from_xyz(colour.xy_to_XYZ((0.3457, 0.3585))).T
    colors[18:] = colors[18:, 1:2]
    chart = np.pad(
        0.7 * colors.clip(0.01).reshape(4, 1, 6, 1, 3).repeat(8, 1).repeat(8, 3),
        [(0, 0), (1, 1)] * 2 + [(0, 0)],
        constant_values=0.01,
    )
    chart = np.dstack([chart.reshape(40, 60, 3), np.ones((40, 60))]).repeat(4, 0).repeat(4, 1)
    turn = cv2.getRotationMatrix2D((120, 80), angle, pitch / 40)
    turn[:, 2] += np.array(linear.shape[1::-1]) / 2 - (120, 80)
    placed = cv2.warpAffine(chart, turn, linear.shape[1::-1])
    return placed[..., :3] + (1 - placed[..., 3:]) * linear
