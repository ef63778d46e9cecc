"""The patches to fit or check a profile with, from a table or a photo, and the kind of device they are of."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.color.adaptation import adaptation_matrix
from truewhite.color.difference import delta_e2000
from truewhite.color.xyz import D50, xyz_to_lab
from truewhite.errors import TruewhiteError
from truewhite.files.kinds import SUFFIXES
from truewhite.files.measurements import Measurements, read_measurements, unnamed
from truewhite.profile.folds import far_apart
from truewhite.profile.matrix import for_linear_values
from truewhite.profile.physical import ADDITIVE
from truewhite.settings import CHARTS

_DEVICES = {"input": "camera or scanner", "display": "display", "output": "printer"}
_ADDS_UP = 2.0  # the mean error of curves and a matrix on anything that shines


@dataclass(frozen=True, eq=False)
class Patches:
    names: list[str]
    rgb: Array
    lab: Array  # as measured; for a display, relative to its white
    device_class: str  # input, display or output
    is_sensor: bool = False  # linear values from a RAW file, with a white surface at 1
    display_white: Array | None = None
    video_curves: Array | None = field(default=None, repr=False)
    notes: tuple[str, ...] = ()

    def without(self, indices: list[int]) -> "Patches":
        kept = np.delete(np.arange(len(self.names)), indices)
        return replace(
            self, names=[self.names[index] for index in kept], rgb=self.rgb[kept], lab=self.lab[kept]
        )


def read_patches(
    path: Path, device_class: str | None = None, reference: str | None = None, full_scale: float | None = None
) -> Patches:
    """`reference` gives the patches' colours: a file, or one of CHARTS."""
    if any(path.suffix.lower() in suffixes for suffixes in SUFFIXES.values()):
        return _from_photo(path, reference or CHARTS[0])
    found, notes = read_measurements(path, full_scale), []
    if found.rgb is None or not found.rgb.any():
        raise TruewhiteError(f"{path}: it has no device values R, G and B")
    if found.xyz is None and reference is None:
        if len(found.names) != 24:
            raise TruewhiteError(f"{path}: it has no Lab, XYZ or spectra; --reference names a file that has")
        reference = CHARTS[0]
        notes.append(
            "it has no measured colours, so it was taken for a ColorChecker made since November 2014"
        )
    xyz = found.xyz
    if xyz is None or reference is not None:
        chart = _reference(reference or "")
        xyz = _colors_of(chart)[places_in(found.names, chart.names, path)]
    device_class = device_class or found.device_class
    if device_class is None:
        device_class = _guess_class(found.rgb, xyz)
        notes.append(f"took it for a {_DEVICES[device_class]}; --device says otherwise")
    patches = Patches(found.names, found.rgb, xyz_to_lab(xyz), device_class, notes=tuple(notes))
    if device_class != "display":
        return patches
    white = _white(found.rgb, xyz)
    if not white.min() > 0:
        raise TruewhiteError(f"{path}: the display's white is not a colour of light")
    lab = xyz_to_lab(xyz @ adaptation_matrix(white, D50).T)
    return replace(patches, lab=lab, display_white=white / white[1], video_curves=found.video_curves)


def chart_in(path: Path) -> tuple[Array, Array, str | None]:
    """The values of a photo's 24 patches, which of them are clipped, and a RAW file's kind of camera."""
    from truewhite.balance.photo import opened, read_photo
    from truewhite.files.capture import kind_of_camera
    from truewhite.files.raw.sensor import Raw
    from truewhite.profile.chart_photo import patches_in

    with opened(path) as source:
        photo = read_photo(source)
        rgb, is_clipped = patches_in(photo)
        if is_clipped.sum() > 3:
            raise TruewhiteError(f"{is_clipped.sum()} of the chart's patches are overexposed")
        return np.clip(rgb, 0, 1), is_clipped, kind_of_camera(source.data) if isinstance(photo, Raw) else None


def _from_photo(path: Path, reference: str) -> Patches:
    chart = _reference(reference)
    rgb, is_clipped, camera = chart_in(path)
    names, xyz = _reference(CHARTS[0]).names, _colors_of(chart)
    xyz = xyz[chart_places(chart.names, xyz, path)]
    patches = Patches(names, rgb, xyz_to_lab(xyz), "input", camera is not None)
    notes = tuple(f"left out {name}, which is overexposed" for name in np.compress(is_clipped, names))
    patches = replace(patches.without(np.flatnonzero(is_clipped).tolist()), notes=notes)
    if not patches.is_sensor:
        return patches
    # RAW editors balance and expose before they apply a profile.
    white = np.linalg.solve(for_linear_values(patches.rgb, patches.lab).colorants.T, D50)
    return replace(patches, rgb=np.clip(patches.rgb / white, 0, 1))


def _reference(reference: str) -> Measurements:
    is_ours = reference in CHARTS and not os.path.isfile(reference)
    return read_measurements(
        Path(__file__).with_name(f"{reference}.csv") if is_ours else Path(reference), np.inf
    )


def _colors_of(reference: Measurements) -> Array:
    if reference.xyz is None:
        raise TruewhiteError("the reference has no Lab, XYZ or spectra")
    return reference.xyz


def places_in(names: list[str], others: list[str], path: Path) -> Array:
    """Where each patch is in a reference: by name if all are found, and else in order."""

    def key(name: str) -> str:  # A01 is a1
        return re.sub(r"(?<![0-9])0+(?=\d)|\W", "", name.casefold())

    places = {key(name): index for index, name in enumerate(others)}
    if names[0] != unnamed(1) and len(places) == len(others) and all(key(name) in places for name in names):
        return np.array([places[key(name)] for name in names])
    if len(names) != len(others):
        raise TruewhiteError(f"{path}: its {len(names)} patches do not match the reference's {len(others)}")
    return np.arange(len(names))


def chart_places(names: list[str], xyz: Array, photo: Path) -> Array:
    """The same for a photo's patches. A chart listed column by column has every fourth patch grey."""
    places = places_in(_reference(CHARTS[0]).names, names, photo)
    is_by_columns = np.ptp(xyz_to_lab(xyz[places][3::4])[:, 1:], axis=0).max() < 8
    return places.reshape(6, 4).T.ravel() if is_by_columns else places


def is_driven(rgb: Array) -> bool:
    """Only a device that is told what to show gets pure primaries."""
    return bool(((rgb.min(axis=1) == 0) & (rgb.max(axis=1) > 0.97)).sum() >= 2)


def _guess_class(rgb: Array, xyz: Array) -> str:
    if not is_driven(rgb):
        return "input"
    few = far_apart(rgb, 64)
    lab = xyz_to_lab(xyz[few] / max(xyz[:, 1].max(), 1e-9))
    errors = delta_e2000(ADDITIVE.lab(ADDITIVE.fitted(rgb[few], lab), rgb[few]), lab)
    return "display" if np.median(errors) < _ADDS_UP else "output"


def _white(rgb: Array, xyz: Array) -> Array:
    if (is_white := rgb.min(axis=1) > 0.999).any():
        return np.asarray(np.median(xyz[is_white], axis=0))
    few, top = far_apart(rgb, 64), max(xyz[:, 1].max(), 1e-9)
    return np.asarray(
        ADDITIVE.xyz(ADDITIVE.fitted(rgb[few], xyz_to_lab(xyz[few] / top)), np.ones((1, 3)))[0] * top
    )
