"""What checking a profile and converting a picture return."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from truewhite.color import Array
from truewhite.color.difference import delta_e76, delta_e2000
from truewhite.correction.correction import Correction


@dataclass(frozen=True, eq=False)
class PatchErrors:
    """How far a profile's colours are from the measured ones.

    Attributes:
        names: Of the n patches.
        measured: Their Lab for D50, (n, 3).
        predicted: The Lab that the profile gives for their device values, (n, 3).
        notes: What the user should know, such as how the measurements were read.

    >>> import truewhite
    >>> errors = truewhite.fit_profile("sample_data/chart.dng").errors
    >>> errors.de2000.shape, errors.summary()["de2000"]["mean"] < 1.5, len(errors.worst(3))
    ((24,), True, 3)
    """

    names: list[str] = field(repr=False)
    measured: Array = field(repr=False)
    predicted: Array = field(repr=False)
    notes: tuple[str, ...] = ()

    @property
    def de2000(self) -> Array:
        """Each patch's error in CIEDE2000, (n,)."""
        return delta_e2000(self.predicted, self.measured)

    @property
    def de76(self) -> Array:
        """Each patch's error as a distance in Lab, (n,)."""
        return delta_e76(self.predicted, self.measured)

    def summary(self) -> dict[str, dict[str, float]]:
        """For "de2000" and for "de76": the "mean", the "median", the 95th percentile "p95", and the "max"."""
        return {"de2000": _summary(self.de2000), "de76": _summary(self.de76)}

    def worst(self, count: int = 5) -> dict[str, float]:
        """The names of the patches with the largest errors, each with its CIEDE2000."""
        errors = self.de2000
        return {self.names[index]: float(errors[index]) for index in errors.argsort()[::-1][:count]}


def _summary(errors: Array) -> dict[str, float]:
    median, p95 = np.percentile(errors, (50, 95)).tolist()
    return {"mean": float(errors.mean()), "median": median, "p95": p95, "max": float(errors.max())}


@dataclass(frozen=True, eq=False)
class Conversion:
    """A converted picture.

    Attributes:
        stored: The upright pixels as a file holds them: (height, width, 3), or 4 with alpha.
        profile: The ICC profile of those pixels. None means Lab.
        correction: The white balance that a RAW file was given first. None for any other picture.
        notes: What the user should know, such as that the profile may be another camera's.

    >>> import truewhite
    >>> lab = truewhite.to_lab("sample_images/astronaut_tungsten.dng")
    >>> lab.pixels.shape, lab.pixels.dtype.name, lab.stored.dtype.name, lab.correction.estimate.method
    ((512, 512, 3), 'float32', 'uint16', 'auto')
    """

    stored: Array = field(repr=False)
    profile: bytes | None = field(repr=False)
    correction: Correction | None
    notes: tuple[str, ...]

    @cached_property
    def pixels(self) -> Array:
        """RGB as it is stored. Lab as float32: L* from 0 to 100, a* and b* within 128, alpha up to 1."""
        if self.profile is not None:
            return self.stored
        top = np.iinfo(self.stored.dtype).max
        lab = self.stored / np.float32(top)
        lab[..., 0] *= 100
        lab[..., 1:3] = self.stored.view(f"i{self.stored.itemsize}")[..., 1:3] * np.float32(256 / (top + 1))
        return lab
