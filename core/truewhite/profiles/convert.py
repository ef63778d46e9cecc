"""Converting pictures: from device values, to them, and to Lab."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.color.adaptation import adaptation_matrix
from truewhite.color.camera_matrices import CameraMatrices
from truewhite.color.grid import interpolator, nodes_of
from truewhite.color.spaces import RgbSpace
from truewhite.color.xyz import D50, D65, xyz_to_lab
from truewhite.correction.apply import apply
from truewhite.correction.decide import measure_and_decide
from truewhite.correction.options import Rendering, Taste
from truewhite.correction.tiles import converted, linear_values, look_up, root_table
from truewhite.errors import TruewhiteError
from truewhite.estimation.options import Finding
from truewhite.formats import icc
from truewhite.formats.picture import Picture
from truewhite.formats.reading import Photo
from truewhite.profiles.device import Device

Step = Callable[[Array], Array]
_NODES = 65
_TO_D50 = adaptation_matrix(D65, D50)
_LAB_KNEE = (6 / 29) ** 3


def as_picture(
    photo: Photo, device: Device | None, finding: Finding, taste: Taste, exposure: float, threads: int
) -> tuple[Picture, Device | None]:
    """And the device that is still to be applied: a RAW file is developed with its matrix."""
    if isinstance(photo, Picture):
        if device and photo.encoding.is_lab:
            raise TruewhiteError("a Lab picture holds no device values")
        if device and not device.is_table:  # curves and a matrix are faster and more exact as they are
            return replace(photo, encoding=icc.matrix_encoding(device.data)), None
        return photo, device
    correction = measure_and_decide(photo, finding, taste)
    if device:
        if device.is_table or photo.to_rgb.shape != (3, 3):
            raise TruewhiteError(
                "a RAW file takes a matrix profile of its three colours, as is made from a RAW photo"
            )
        # The sensor's values are balanced first, so here equal values are grey.
        to_xyz = icc.matrix_encoding(device.data).to_xyz
        to_xyz = adaptation_matrix(to_xyz.sum(axis=1), D65) @ to_xyz
        photo = replace(photo, sensor=CameraMatrices((np.linalg.inv(to_xyz),)))
    return apply(photo, correction, Rendering(space="prophoto", exposure=exposure), threads), None


def to_lab(picture: Picture, device: Device | None, bits: int, threads: int) -> Array:
    """As TIFF stores it: L* fills the range, and a* and b* are in two's complement."""
    scale = np.array([(2**bits - 1) / 100, *[2 ** (bits - 8)] * 2])
    shift, dtype = np.array([0, 1, 1]) * 2 ** (bits - 1), np.dtype(f"u{bits // 8}")
    if device or picture.encoding.encode is None:
        step = _from_device(picture, device, lambda xyz: xyz_to_lab(xyz) * scale + shift)
    else:
        to_ratios = _TO_D50 @ picture.encoding.to_xyz / D50[:, None]
        from_roots = np.array([[0, 116, 0, -16], [500, -500, 0, 0], [0, 200, -200, 0]]) * scale[:, None]
        from_roots[:, 3] += shift

        def step(tile: Array) -> Array:
            ratios = cv2.transform(linear_values(picture, tile), to_ratios).reshape(len(tile), -1)
            # The toe touches the cube root from above, so it is the smaller of the two only below the knee.
            toe = np.minimum(ratios, _LAB_KNEE)
            roots = cv2.pow(np.maximum(ratios, _LAB_KNEE), 1 / 3) + (toe - _LAB_KNEE) * (841 / 108)
            return cv2.transform(roots.reshape(len(tile), -1, 3), from_roots)

    signs = shift.astype(dtype)
    return converted(picture, lambda tile: _whole(step(tile), dtype) ^ signs, dtype, threads)


def to_space(picture: Picture, device: Device | None, space: RgbSpace, bits: int, threads: int) -> Array:
    dtype = np.dtype(f"u{bits // 8}")
    if not device and picture.encoding.encode:
        matrix, table = (
            space.from_xyz() @ picture.encoding.to_xyz,
            root_table(space.curve.encode, 2**bits - 1, dtype),
        )
        return converted(
            picture,
            lambda tile: look_up(cv2.transform(linear_values(picture, tile), matrix), table),
            dtype,
            threads,
        )
    step = _from_device(
        picture, device, lambda xyz: (2**bits - 1) * space.curve.encode(xyz @ space.from_xyz(D50).T)
    )
    return converted(picture, lambda tile: _whole(step(tile), dtype), dtype, threads)


def to_device(picture: Picture, device: Device, is_perceptual: bool, bits: int, threads: int) -> Array:
    def finish(xyz: Array) -> Array:
        return np.asarray((2**bits - 1) * device.from_xyz(xyz, is_perceptual))

    dtype = np.dtype(f"u{bits // 8}")
    if picture.encoding.is_lab:  # its stored values jump where a* and b* change their sign
        table = interpolator(finish(nodes_of(_NODES) ** 2 @ (_TO_D50 @ picture.encoding.to_xyz).T))
        return converted(
            picture,
            lambda tile: _whole(table(np.sqrt(np.maximum(linear_values(picture, tile), 0))), dtype),
            dtype,
            threads,
        )
    step = _from_device(picture, None, finish)
    return converted(picture, lambda tile: _whole(step(tile), dtype), dtype, threads)


def _from_device(picture: Picture, device: Device | None, finish: Step) -> Step:
    """Through one table, which is made once. With no device, the picture's own profile describes it."""

    def to_xyz(rgb: Array) -> Array:
        encoding = picture.encoding
        return (
            device.to_xyz(rgb) if device else np.asarray(encoding.decode(rgb) @ (_TO_D50 @ encoding.to_xyz).T)
        )

    dark, bright = np.abs(to_xyz(np.array([[0.1] * 3, [0.4] * 3]))[:, 1]) + 1e-9
    power = (
        0.5 if bright / dark < 4**1.4 and not (device and device.device_class == "output") else 1
    )  # linear values need more nodes in the shadows
    table = interpolator(finish(to_xyz(nodes_of(_NODES) ** (1 / power))))

    def step(tile: Array) -> Array:
        values = picture.scaled(tile)[0].astype(np.float32, copy=False)
        values = np.nan_to_num(values, copy=False) if picture.is_float else values
        return table(np.sqrt(np.maximum(values, 0)) if power < 1 else values)

    return step


def _whole(values: Array, dtype: np.dtype[np.generic]) -> Array:
    """Rounded, and held within the range."""
    return cv2.addWeighted(values, 1, values, 0, 0, dtype=cv2.CV_16U if dtype.itemsize == 2 else cv2.CV_8U)
