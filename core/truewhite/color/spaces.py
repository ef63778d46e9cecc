"""RGB spaces and their transfer curves."""

from dataclasses import dataclass

import numpy as np

from truewhite.color import Array
from truewhite.color.adaptation import adaptation_matrix
from truewhite.color.xyz import D50, D65


@dataclass(frozen=True)
class Curve:
    """The ICC parametric curve: linear = (a x + b) ** gamma + e from x = d up, and c x + f below.

    It carries on above 1 and is mirrored below 0, as float pictures need.
    """

    gamma: float
    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 0.0
    e: float = 0.0
    f: float = 0.0

    def decode(self, encoded: Array) -> Array:
        if self == LINEAR:
            return encoded
        x = np.abs(encoded)
        power = np.maximum(self.a * x + self.b, 0) ** self.gamma + self.e
        linear: Array = np.where(x >= self.d, power, self.c * x + self.f)
        return np.asarray(np.copysign(linear, encoded))

    def encode(self, linear: Array) -> Array:
        if self == LINEAR:
            return linear
        y = np.abs(linear)
        encoded = (np.maximum(y - self.e, 0) ** (1 / self.gamma) - self.b) / self.a
        if self.c > 0:
            encoded = np.where(encoded >= self.d, encoded, (y - self.f) / self.c)
        size: Array = np.maximum(encoded, 0)
        return np.asarray(np.copysign(size, linear))


LINEAR = Curve(1.0)
SRGB_CURVE = Curve(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)


@dataclass(frozen=True, eq=False)
class RgbSpace:
    name: str
    primaries: tuple[tuple[float, float], ...]  # xy of red, green and blue
    white: Array
    curve: Curve

    def to_xyz(self, white: Array = D65) -> Array:
        """The (3, 3) matrix from linear RGB to XYZ, Bradford-adapted so that R = G = B is `white`."""
        x, y = np.array(self.primaries).T
        columns = np.array([x, y, 1 - x - y])
        native = columns * np.linalg.solve(columns, self.white)
        return np.asarray(adaptation_matrix(self.white, white) @ native)

    def from_xyz(self, white: Array = D65) -> Array:
        return np.linalg.inv(self.to_xyz(white))


SRGB = RgbSpace("sRGB", ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06)), D65, SRGB_CURVE)
ADOBE_RGB = RgbSpace(
    "Adobe RGB (1998) compatible", ((0.64, 0.33), (0.21, 0.71), (0.15, 0.06)), D65, Curve(563 / 256)
)
DISPLAY_P3 = RgbSpace("Display P3", ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)), D65, SRGB_CURVE)
PROPHOTO = RgbSpace(
    "ProPhoto RGB",
    ((0.7347, 0.2653), (0.1596, 0.8404), (0.0366, 0.0001)),
    D50,
    Curve(1.8, c=1 / 16, d=1 / 32),
)
LINEAR_REC2020 = RgbSpace("Linear Rec. 2020", ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)), D65, LINEAR)

SPACES = {
    "srgb": SRGB,
    "adobe-rgb": ADOBE_RGB,
    "display-p3": DISPLAY_P3,
    "prophoto": PROPHOTO,
    "linear-rec2020": LINEAR_REC2020,
}
