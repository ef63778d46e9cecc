"""How a device's channels relate to XYZ, after the colour model of the DNG specification."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from truewhite.color import Array
from truewhite.color.adaptation import adaptation_matrix
from truewhite.color.temperature import temperature_to_xy, xy_to_temperature
from truewhite.color.xyz import D65, xy_to_xyz, xyz_to_xy

D65_TEMPERATURE = 6504.0
_DAYLIGHT_TINT = 9.7
_UNREAL = 0.12  # how far X, Y or Z may lie under 0, as a share of the others


def natural_white(temperature: float) -> Array:
    """The XYZ of a light that is neither green nor magenta: a filament if it is warm, and else daylight."""
    return xy_to_xyz(
        temperature_to_xy(temperature, float(np.interp(temperature, (3200, 5000), (0, _DAYLIGHT_TINT))))
    )


@dataclass(frozen=True, eq=False)
class CameraMatrices:
    """One or two (channels, 3) matrices from XYZ, each measured under a light of known temperature."""

    matrices: tuple[Array, ...]
    temperatures: tuple[float, ...] = (D65_TEMPERATURE,)  # rising
    matrix_is_unknown: bool = (
        False  # the device's response to daylight is not known, so temperatures mean little
    )

    @classmethod
    def of(cls, matrices: Sequence[ArrayLike], temperatures: tuple[float, ...], is_unknown: bool) -> Self:
        """From plain numbers."""
        return cls(tuple(np.array(matrices, float)), temperatures, is_unknown)

    def daylight(self) -> Array:
        """What the device records of a white surface under D65."""
        return np.asarray(self.matrix() @ D65)

    def matrix(self, temperature: float = D65_TEMPERATURE) -> Array:
        """The matrix for a light: the two are blended in mired, and never extrapolated."""
        share = np.interp(-1 / temperature, [-1 / t for t in self.temperatures], range(len(self.matrices)))
        return np.asarray((1 - share) * self.matrices[0] + share * self.matrices[-1])

    def light(self, xy: Array) -> Array:
        """What the device records of a white surface under the light `xy`."""
        x, y = xy
        xyz = np.array([x, y, 1 - x - y]) / max(abs(y), 1e-6)  # see `chromaticity`: y may be 0 or less
        return np.asarray(self.matrix(xy_to_temperature(xy)[0]) @ xyz)

    def chromaticity(self, light: ArrayLike) -> Array:
        """The inverse of `light`. The matrix depends on the answer, so it takes a few rounds."""
        temperature = D65_TEMPERATURE
        for _ in range(1 if len(self.matrices) == 1 else 12):
            xyz = np.linalg.pinv(self.matrix(temperature)) @ np.asarray(light)
            # A matrix may put a pure light a little outside the real colours. The floor keeps numbers finite.
            most = np.abs(xyz).max()
            floor = 1e-6 * most - _UNREAL * np.array([max(*xyz[1:], 0), max(xyz[2], 0), max(*xyz[:2], 0)])
            xy = xyz_to_xy(np.maximum(xyz, floor))
            previous, temperature = temperature, xy_to_temperature(xy)[0]
            if abs(temperature - previous) < 0.01:
                break
        return xy

    def balanced_to_xyz(self, light: Array) -> Array:
        """The (3, 3) matrix from RGB that was divided by `light` to XYZ, with (1, 1, 1) going to D65.

        A matrix is trusted only for the lights it was measured under. Beyond them the gains alone adapt.
        """
        temperature = xy_to_temperature(self.chromaticity(light))[0]
        temperature = min(max(temperature, self.temperatures[0]), self.temperatures[-1])
        white, matrix = natural_white(temperature), self.matrix(temperature)
        return np.asarray(adaptation_matrix(white, D65) @ np.linalg.inv(matrix) * (matrix @ white))
