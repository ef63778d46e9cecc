"""How far apart two photos of a sample are in colour, once each has been balanced."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from truewhite.balance.develop import BASELINE
from truewhite.balance.overview import greys_of
from truewhite.balance.photo import applied_light, estimate_photo, opened, read_photo
from truewhite.balance.rendered import adaptation_to_white
from truewhite.balance.sampling import Rectangle, sample_photo
from truewhite.color import Array
from truewhite.color.adaptation import adaptation_matrix
from truewhite.color.xyz import D50, D65, xyz_to_lab
from truewhite.files.orientation import is_sideways, stored_area, upright_view
from truewhite.files.picture import Picture
from truewhite.files.raw.sensor import Raw
from truewhite.illuminant.sample import Grid
from truewhite.results import Estimate
from truewhite.settings import Settings

_CELLS = 48  # along the longer side: coarse enough to average a weave and noise away


@dataclass(frozen=True, eq=False)
class Swatch:
    xyz: Array  # (height, width, 3), upright and for D50
    aspect: float  # width over height
    estimate: Estimate
    grey: float | None  # the luminance of the card or chart, if the light was taken from one


@dataclass(frozen=True, eq=False)
class Comparison:
    cells: tuple[Array, Array]  # Lab (height, width, 3) of the same places in each
    means: tuple[Array, Array]  # Lab of each one's mean colour


def read_swatch(path: Path, region: Rectangle | None, settings: Settings) -> Swatch:
    with opened(path) as source:
        photo = read_photo(source)
        estimate = estimate_photo(photo, settings, source)
        light = applied_light(estimate)
        if isinstance(photo, Raw):
            spans, stretch = (photo.rows, photo.columns), photo.stretch
            to_xyz = (
                photo.calibration.balanced_to_xyz(light)
                * (light.max() / light)
                * 2 ** (BASELINE + photo.exposure)
            )
        else:
            spans, stretch = (range(photo.shape[0]), range(photo.shape[1])), (1, 1)
            adaptation = adaptation_to_white(photo.encoding.to_xyz @ light)
            to_xyz = photo.encoding.to_xyz if adaptation is None else adaptation @ photo.encoding.to_xyz
        rows, columns = stored_area(region, *spans, photo.orientation, stretch)
        to_xyz = adaptation_matrix(D65, D50) @ to_xyz
        sample = sample_photo(photo, region, Grid(4 * _CELLS, 4 * _CELLS))
        grey = _grey(photo, settings)
    height, width = (len(rows), len(columns))[:: -1 if is_sideways(photo.orientation) else 1]
    xyz = upright_view(sample.rgb @ to_xyz.T, photo.orientation)
    return Swatch(xyz, width / height, estimate, None if grey is None else float(to_xyz[1] @ grey))


def _grey(photo: Raw | Picture, settings: Settings) -> Array | None:
    if settings.method == "chart":
        return greys_of(photo).light
    if settings.grey is None:
        return None
    sample = sample_photo(photo, settings.grey)
    return np.asarray(sample.rgb[sample.usable].mean(axis=0))


def compared(first: Swatch, second: Swatch, ignores_lightness: bool) -> Comparison:
    """The second is brought to the first's exposure by their greys, or if asked, by their own mean."""
    gain = first.grey / second.grey if first.grey and second.grey else 1.0
    if ignores_lightness:
        gain = first.xyz[..., 1].mean() / max(second.xyz[..., 1].mean(), 1e-9)
    size = (
        np.maximum(np.rint(_CELLS * np.array([first.aspect, 1]) / max(first.aspect, 1)), 1)
        .astype(int)
        .tolist()
    )
    cells = [cv2.resize(xyz, size, interpolation=cv2.INTER_AREA) for xyz in (first.xyz, gain * second.xyz)]
    means = [xyz_to_lab(xyz.mean(axis=(0, 1))) for xyz in (first.xyz, gain * second.xyz)]
    return Comparison((xyz_to_lab(cells[0]), xyz_to_lab(cells[1])), (means[0], means[1]))
