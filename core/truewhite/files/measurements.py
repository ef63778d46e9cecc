"""Patches with their device values and measured colours, from CGATS or CSV."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.color.spectra import Curves, reflectance_to_xyz
from truewhite.color.xyz import lab_to_xyz
from truewhite.errors import TruewhiteError
from truewhite.files import cgats
from truewhite.files.table import Row, read_bytes, read_rows

MAX_PATCHES = 20_000
_RGB, _XYZ, _LAB = ("R", "G", "B"), ("X", "Y", "Z"), ("L*", "a*", "b*")
_TITLES = {
    f"{prefix}{word}": name
    for prefixes, names, words in (
        (("", "rgb", "device"), _RGB * 2, "r g b red green blue".split()),
        (("", "xyz", "cie", "ref", "measured"), _XYZ, "xyz"),
        (("", "lab", "cie", "cielab", "ref", "measured"), _LAB[:2], "la"),
        (("lab", "cie", "cielab"), _LAB[2:], "b"),
        (("cmyk", "cmy"), ("CMYK",), "c"),
    )
    for prefix in prefixes
    for name, word in zip(names, words, strict=True)
}
_NAME_TITLES = (
    "sampleloc",
    "samplename",
    "name",
    "patch",
    "patchname",
    "sampleid",
    "id",
    "sample",
)  # best first
FEWEST_BANDS = 7
_BAND = re.compile(
    r"(?:spectral[ _]?nm|spectral(?: data)?|spec|nm|r)?[ _]?"
    r"(\d+(?:[.,]\d*)?(?:e\+?\d\d?)?)[ _]?(?:[(\[]?nm[)\]]?)?",
    re.I,
)
_CLASSES = {"INPUT": "input", "EMISINPUT": "input", "DISPLAY": "display", "OUTPUT": "output"}


@dataclass(frozen=True, eq=False)
class Measurements:
    names: list[str]
    rgb: Array | None  # from 0 to 1
    xyz: Array | None  # a perfect white surface has Y = 1; a display's is on no scale
    device_class: str | None = None
    video_curves: Array | None = field(
        default=None, repr=False
    )  # (n, 3), loaded while a display was measured


def read_measurements(path: Path, full_scale: float | None = None) -> Measurements:
    """`full_scale` is the device value of 100%, where the file does not make it plain."""
    data = read_bytes(path)
    keywords: dict[str, str] = {}
    curves = None
    if cgats.START in data.upper():
        first, *others = cgats.read_blocks(path, data.decode("utf-8-sig", "replace"))
        keywords, rows = first.keywords, cgats_rows(path, first)
        if others and others[0].titles == ["RGB_I", "RGB_R", "RGB_G", "RGB_B"] and len(others[0].lines) > 1:
            curves = _values(cgats_rows(path, others[0]), _RGB)
    else:
        rows = read_rows(path, _header, "R, G and B, with L, a and b, or X, Y and Z, or wavelengths")
    if not 0 < len(rows) <= MAX_PATCHES:
        raise TruewhiteError(f"{path}: it must hold from 1 to {MAX_PATCHES:,} patches")
    if "CMYK" in rows[0].cells:
        raise TruewhiteError(f"{path}: CMYK devices are not supported, only RGB ones")
    rgb = _values(rows, _RGB)
    if rgb is not None:
        is_argylls = "CTI3" in keywords
        rgb = rgb / (
            full_scale or (100 if is_argylls else _full_scale(path, rgb, is_percent_likely=not keywords))
        )
        if rgb.min() < -0.02 or rgb.max() > 1.02:
            raise TruewhiteError(
                f"{path}: some device values lie outside their range; --full-scale names its top"
            )
    names = [row.cells.get("name") or unnamed(number) for number, row in enumerate(rows, start=1)]
    device_class = _CLASSES.get(keywords.get("DEVICE_CLASS", "").upper())
    return Measurements(
        names, None if rgb is None else np.clip(rgb, 0, 1), _xyz(path, rows), device_class, curves
    )


def unnamed(number: int) -> str:
    return f"number {number}"


def band_in(title: str) -> str | None:
    """
    >>> [band_in(title) for title in ("SPEC_400", "412,50 nm", "4000")]
    ['400 nm', '412.5 nm', None]
    """
    found = _BAND.fullmatch(title)
    wavelength = float(found[1].replace(",", ".")) if found else 0
    return f"{wavelength:g} nm" if 300 <= wavelength < 900 else None


def has_bands(names: Iterable[str | None]) -> bool:
    return sum(bool(name and name.endswith(" nm")) for name in names) >= FEWEST_BANDS


def curves_in(path: Path, rows: list[Row]) -> Curves:
    bands = sorted((float(name.removesuffix(" nm")), name) for name in rows[0].cells if name.endswith(" nm"))
    if len(bands) < FEWEST_BANDS or bands[0][0] > 420 or bands[-1][0] < 680:
        raise TruewhiteError(f"{path}: spectra must cover 420 to 680 nm, in {FEWEST_BANDS} or more bands")
    wavelengths = np.array([wavelength for wavelength, _ in bands])
    steps = np.diff(wavelengths).round(3)
    for at in np.flatnonzero((steps[1:-1] > 1.9 * steps[2:]) & (steps[2:] == steps[:-2])) + 1:
        if 400 <= wavelengths[at] < 700 and steps[at] > 5:
            raise TruewhiteError(f"{path}: it has no value between {bands[at][1]} and {bands[at + 1][1]}")
    return Curves(wavelengths, np.array([[row.number(name, unit="%") for _, name in bands] for row in rows]))


def reflectance_in(path: Path, rows: list[Row]) -> Curves:
    """From percent, if need be. Brighteners take some surfaces past 1."""
    wavelengths, values = curves_in(path, rows)
    peaks = np.abs(values[:, (wavelengths >= 400) & (wavelengths <= 700)]).max(axis=1, initial=0)
    full = 1 if np.median(peaks) < 2 else 100
    if peaks.max() >= 2 * full:
        tops = "1, or to 100" if np.median(peaks) >= 2 * full else f"{full}, as in the rest of the table"
        raise TruewhiteError(f"{rows[peaks.argmax()].place}: reflectance must run from 0 to {tops}")
    return Curves(wavelengths, values / full)


def column_names(titles: list[str]) -> list[str | None]:
    plain = [re.sub(r"[(\[].*[)\]]|[^a-z0-9]", "", title.lower()) for title in titles]
    names = [_TITLES.get(short) or band_in(title) for short, title in zip(plain, titles, strict=True)]
    if "a*" in names and "b*" not in names:
        # A bare B is blue's name too. Lab's has a star, or else a small letter, or else lies nearest to a.
        alike = [index for index, title in enumerate(plain) if title in ("b", "refb", "measuredb")]
        signs = [
            ("*" in titles[at], "b" in titles[at], -abs(at - names.index("a*") - 0.5), at) for at in alike
        ]
        if signs:
            names[max(signs)[-1]] = "b*"
    for index in range(len(plain)):
        if plain[index : index + 3] in (["c", "m", "y"], ["cyan", "magenta", "yellow"]):
            plain[index + 2], names[index], names[index + 2] = "", "CMYK", None
    if label := next((title for title in _NAME_TITLES if title in plain), None):
        names[plain.index(label)] = "name"
    return names


def _header(titles: list[str]) -> list[str | None] | None:
    names = column_names(titles)
    return (
        names
        if has_bands(names) or any({*each} <= {*names} for each in (_RGB, _XYZ, _LAB, ["CMYK"]))
        else None
    )


def cgats_rows(path: Path, block: cgats.Block) -> list[Row]:
    names = column_names(block.titles)
    return [
        Row(f"{path}: line {number}", {name: word for name, word in zip(names, words, strict=True) if name})
        for number, words in block.lines
    ]


def _values(rows: list[Row], columns: tuple[str, ...]) -> Array | None:
    if not {*columns} <= rows[0].cells.keys():
        return None
    return np.array([[row.number(column) for column in columns] for row in rows])


def _full_scale(path: Path, rgb: Array, is_percent_likely: bool) -> float:
    top = rgb.max()
    if top in (100, 1023, 4095, 16383):
        return float(top)
    if 1.02 < top < 100 and not is_percent_likely:
        raise TruewhiteError(
            f"{path}: its device values may be out of 100 or of 255; --full-scale says which"
        )
    return next((scale for scale in (1, 100, 255) if top <= scale * (1.02 if scale == 1 else 1)), 65535)


def _xyz(path: Path, rows: list[Row]) -> Array | None:
    if (xyz := _values(rows, _XYZ)) is not None and xyz.any():
        xyz = xyz / (1 if np.percentile(xyz[:, 1], 75) < 1.1 else 100)
    elif (lab := _values(rows, _LAB)) is not None:
        if not 1.5 < lab[:, 0].max() < 130 or np.abs(lab).max() > 200:
            raise TruewhiteError(f"{path}: L must run from 0 to 100, and a and b from about -128 to 128")
        return lab_to_xyz(lab)
    elif any(name.endswith(" nm") for name in rows[0].cells):
        xyz = reflectance_to_xyz(*reflectance_in(path, rows))
    else:
        return None
    if np.abs(xyz).max() > 1e3:
        raise TruewhiteError(f"{path}: some of its colours are far brighter than any light")
    return xyz
