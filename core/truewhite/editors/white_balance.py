"""A photo's light in the terms that editors keep it in."""

from dataclasses import dataclass

import numpy as np

from truewhite.color import Array
from truewhite.color.adaptation import adaptation_matrix
from truewhite.color.camera_matrices import D65_TEMPERATURE
from truewhite.color.difference import angular_error
from truewhite.color.spaces import SRGB
from truewhite.color.temperature import xy_to_temperature
from truewhite.color.xyz import D50, D65, xyz_to_xy
from truewhite.correction.correction import Correction
from truewhite.formats.info import PhotoInfo


@dataclass(frozen=True, eq=False)
class EditorWhiteBalance:
    light: Array  # in the file's RGB
    info: PhotoInfo

    @classmethod
    def of(cls, correction: Correction) -> "EditorWhiteBalance":
        return cls(np.array(correction.light), correction.info)

    @property
    def as_shot(self) -> "EditorWhiteBalance | None":
        return (
            None if self.info.as_shot is None else EditorWhiteBalance(np.array(self.info.as_shot), self.info)
        )

    def daylight(self, is_of_model: bool) -> "EditorWhiteBalance":
        return EditorWhiteBalance(self._matrix(is_of_model) @ D65, self.info)

    @property
    def is_white(self) -> bool:
        return bool(np.allclose(self.light, self.light[1]))

    @property
    def has_daylight_matrix(self) -> bool:
        """Otherwise each program makes up its own."""
        info = self.info
        is_three = len(info.model_matrix) == 3
        return is_three and not info.matrix_is_unknown and info.temperatures[-1] == D65_TEMPERATURE

    @property
    def tuning(self) -> float:
        """The degrees by which a DNG's corrections for the single body turn its daylight."""
        return float(angular_error(self.daylight(True).light, self.daylight(False).light))

    def multipliers(self) -> list[float]:
        """For each of the sensor's three or four colours, with the second at 1."""
        colors = self.light
        if len(model := np.array(self.info.model_matrix)) == 4:
            colors = model @ self._xyz(is_of_model=False)
        return [float(colors[1] / color) for color in colors]

    def temperature_and_tint(self) -> tuple[float, float]:
        """By the DNG specification's way from a camera neutral to a chromaticity."""
        return xy_to_temperature(self.info.matrices.chromaticity(self.light))

    def xy_under_d50(self, is_of_model: bool) -> tuple[float, float]:
        """Its chromaticity in a pipeline that takes daylight's to D50."""
        x, y = xyz_to_xy(adaptation_matrix(D65, D50) @ self._xyz(is_of_model)).tolist()
        return x, y

    def srgb_gains(self, is_of_model: bool) -> Array:
        """As linear sRGB for sensor data; as what to divide a rendered picture's stored values by."""
        if self.info.is_raw:
            return self.srgb_gains_through(self._matrix(is_of_model))
        return self.light ** (1 / self.info.gamma)

    def srgb_gains_through(self, matrix: Array) -> Array:
        """As linear sRGB in a program that has this matrix from XYZ to the sensor's colours."""
        return np.asarray(SRGB.from_xyz() @ np.linalg.solve(matrix, self.light))

    def _matrix(self, is_of_model: bool) -> Array:
        """For daylight. Some programs leave out a DNG's corrections for the single body."""
        model = np.array(self.info.model_matrix)
        return model if is_of_model and len(model) == 3 else self.info.matrices.matrix()

    def _xyz(self, is_of_model: bool) -> Array:
        return np.linalg.solve(self._matrix(is_of_model), self.light)
