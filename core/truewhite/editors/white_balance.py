"""A photo's light in the terms that editors keep it in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from truewhite.color import Array
from truewhite.color.adaptation import adaptation_matrix
from truewhite.color.camera_matrices import D65_TEMPERATURE, CameraMatrices
from truewhite.color.difference import angular_error
from truewhite.color.spaces import SRGB
from truewhite.color.temperature import xy_to_temperature
from truewhite.color.xyz import D50, D65, xyz_to_xy
from truewhite.results import Estimate, PhotoInfo


def calibration_of(capture: PhotoInfo) -> CameraMatrices:
    return CameraMatrices(
        tuple(np.array(capture.matrices)), tuple(capture.temperatures), capture.matrix_is_unknown
    )


@dataclass(frozen=True, eq=False)
class EditorWhiteBalance:
    light: Array  # in the file's RGB
    capture: PhotoInfo

    @classmethod
    def of(cls, estimate: Estimate, capture: PhotoInfo) -> "EditorWhiteBalance":
        return cls(np.array(estimate.applied or estimate.illuminant), capture)

    @property
    def as_shot(self) -> "EditorWhiteBalance | None":
        return (
            None
            if self.capture.as_shot is None
            else EditorWhiteBalance(np.array(self.capture.as_shot), self.capture)
        )

    def daylight(self, is_of_model: bool) -> "EditorWhiteBalance":
        return EditorWhiteBalance(self._matrix(is_of_model) @ D65, self.capture)

    @property
    def is_white(self) -> bool:
        return bool(np.allclose(self.light, self.light[1]))

    @property
    def has_daylight_matrix(self) -> bool:
        """Otherwise each program makes up its own."""
        capture = self.capture
        is_three = len(capture.model_matrix) == 3
        return is_three and not capture.matrix_is_unknown and capture.temperatures[-1] == D65_TEMPERATURE

    @property
    def tuning(self) -> float:
        """The degrees by which a DNG's corrections for the single body turn its daylight."""
        return float(angular_error(self.daylight(True).light, self.daylight(False).light))

    def multipliers(self) -> list[float]:
        """For each of the sensor's three or four colours, with the second at 1."""
        colors = self.light
        if len(model := np.array(self.capture.model_matrix)) == 4:
            colors = model @ self._xyz(is_of_model=False)
        return [float(colors[1] / color) for color in colors]

    def temperature_and_tint(self) -> tuple[float, float]:
        """By the DNG specification's way from a camera neutral to a chromaticity."""
        return xy_to_temperature(self._calibration.chromaticity(self.light))

    def xy_under_d50(self, is_of_model: bool) -> tuple[float, float]:
        """Its chromaticity in a pipeline that takes daylight's to D50."""
        x, y = xyz_to_xy(adaptation_matrix(D65, D50) @ self._xyz(is_of_model)).tolist()
        return x, y

    def srgb_gains(self, is_of_model: bool) -> Array:
        """As linear sRGB for sensor data; as what to divide a rendered picture's stored values by."""
        if self.capture.is_raw:
            return self.srgb_gains_through(self._matrix(is_of_model))
        return self.light ** (1 / self.capture.gamma)

    def srgb_gains_through(self, matrix: Array) -> Array:
        """As linear sRGB in a program that has this matrix from XYZ to the sensor's colours."""
        return np.asarray(SRGB.from_xyz() @ np.linalg.solve(matrix, self.light))

    @cached_property
    def _calibration(self) -> CameraMatrices:
        return calibration_of(self.capture)

    def _matrix(self, is_of_model: bool) -> Array:
        """For daylight. Some programs leave out a DNG's corrections for the single body."""
        model = np.array(self.capture.model_matrix)
        return model if is_of_model and len(model) == 3 else self._calibration.matrix()

    def _xyz(self, is_of_model: bool) -> Array:
        return np.linalg.solve(self._matrix(is_of_model), self.light)
