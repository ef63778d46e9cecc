"""What the titles of a table of patches or spectra mean, and the numbers under them."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.color.spectra import Curves
from truewhite.errors import TruewhiteError
from truewhite.storage.tables.table import Row

MAX_PATCHES = 20_000
FEWEST_BANDS = 7
RGB, XYZ, LAB = ("R", "G", "B"), ("X", "Y", "Z"), ("L*", "a*", "b*")
_TITLES = {
    f"{prefix}{word}": name
    for prefixes, names, words in (
        (("", "rgb", "device"), RGB * 2, "r g b red green blue".split()),
        (("", "xyz", "cie", "ref", "measured"), XYZ, "xyz"),
        (("", "lab", "cie", "cielab", "ref", "measured"), LAB[:2], "la"),
        (("lab", "cie", "cielab"), LAB[2:], "b"),
        (("cmyk", "cmy"), ("CMYK",), "c"),
    )
    for prefix in prefixes
    for name, word in zip(names, words, strict=True)
}
_BEST_NAMES_FIRST = ("sampleloc", "samplename", "name", "patch", "patchname", "sampleid", "id", "sample")
_CONDITIONS = {
    "illuminant": ("illuminant", "illum", "ill", "illumination", "illuminantobserver", "illobs", "illumobs"),
    "observer": ("observer", "observerangle", "obs"),
}
_LIGHT_IN_TITLE = re.compile(r"(under)?d[567][05](2|10)?(deg)?")
_BAND = re.compile(
    r"(?:spectral[ _]?nm|spectral(?: data)?|spec|nm|r)?[ _]?"
    r"(\d+(?:[.,]\d*)?(?:e\+?\d\d?)?)[ _]?(?:[(\[]?nm[)\]]?)?",
    re.I,
)
_SUMMARY = re.compile(
    r"(mean|average|avg|median|total|sum|min(imum)?|max(imum)?|sd|std?\.? ?(dev)?)\W*", re.I
)
_LONGEST_TITLE = 100
_TO_B, _TO_DIGITS = str.maketrans("ag", "bb"), str.maketrans("OolI", "0011")


def column_names(titles: list[str]) -> list[str | None]:
    """Our name for each column that matters: one of RGB, XYZ or LAB, a band such as "400 nm", or "name"."""
    plain = [re.sub(r"[(\[].*[)\]]|[^a-z0-9]", "", title[:_LONGEST_TITLE].lower()) for title in titles]
    names = [_TITLES.get(short) or band_in(title) for short, title in zip(plain, titles, strict=True)]
    if not (has_bands(names) or "L*" in names or "Z" in names):  # L*_D65 serves where nothing else does
        plain = [_LIGHT_IN_TITLE.sub("", short) for short in plain]
        names = [name or _TITLES.get(short) for name, short in zip(names, plain, strict=True)]
    bare = [index for index, short in enumerate(plain) if short in ("b", "refb", "measuredb")]
    is_only_blue = "G" in names and [names[index] for index in bare] == ["B"] and names.count("B") == 1
    if "a*" in names and "b*" not in names and bare and not is_only_blue:
        names[_column_of_lab_b(titles, names, bare)] = "b*"
    for index in range(len(plain)):
        if plain[index : index + 3] in (["c", "m", "y"], ["cyan", "magenta", "yellow"]):
            plain[index + 2], names[index], names[index + 2] = "", "CMYK", None
    for name, spellings in {"name": _BEST_NAMES_FIRST, **_CONDITIONS}.items():
        if label := next((title for title in spellings if title in plain), None):
            names[plain.index(label)] = name
    return names


def _column_of_lab_b(titles: list[str], names: list[str | None], bare: list[int]) -> int:
    """A column titled B may be blue or b*. The one that looks most like a* and follows it is b*."""
    a, green = names.index("a*"), names.index("G") if "G" in names else None

    def likeness(at: int, other: int | None) -> tuple[bool, float]:
        """Whether it has the other's prefix, and how far its place and its case go with the other's."""
        if other is None:
            return False, 0
        has_same_form = titles[other].lower().translate(_TO_B) == titles[at].lower().translate(_TO_B)
        has_same_case = titles[other].islower() == titles[at].islower()
        return has_same_form, {1: 1, -1: 0.5}.get(at - other, 0) + 0.75 * has_same_case

    return max(
        bare,
        key=lambda at: ("*" in titles[at], *np.subtract(likeness(at, a), likeness(at, green), dtype=float)),
    )


def unnamed(number: int) -> str:
    return f"number {number}"


def is_summary(name: str) -> bool:
    return bool(_SUMMARY.fullmatch(name))


def without_summaries(rows: list[Row]) -> list[Row]:
    """Without the rows that people add in a spreadsheet, such as Mean and Total."""
    return [row for row in rows if not is_summary(row.cells.get("name", ""))] or rows


def names_in(rows: list[Row]) -> list[str]:
    return [row.cells.get("name") or unnamed(number) for number, row in enumerate(rows, start=1)]


def values_in(rows: list[Row], columns: tuple[str, ...]) -> Array | None:
    if not {*columns} <= rows[0].cells.keys():
        return None
    return np.array([[row.number(column) for column in columns] for row in rows])


def band_in(title: str) -> str | None:
    """The wavelength that a column's title names, if any.

    >>> [band_in(title) for title in ("SPEC_400", "412,50 nm", "4000")]
    ['400 nm', '412.5 nm', None]
    """
    found = _BAND.fullmatch(title)
    wavelength = float(found[1].replace(",", ".")) if found else 0
    return f"{wavelength:g} nm" if 300 <= wavelength < 900 else None


def has_bands(names: Iterable[str | None]) -> bool:
    return sum(bool(name and name.endswith(" nm")) for name in names) >= FEWEST_BANDS


def check_end_bands(path: Path, titles: list[str], first_cells: list[str]) -> None:
    """Refuse a mistyped first or last wavelength. Any other leaves a gap, which `curves_in` notices."""
    places = [index for index, title in enumerate(titles) if band_in(title)]
    if len(places) < FEWEST_BANDS:
        return
    for end, inner, beyond in (
        (places[0], places[1], places[0] - 1),
        (places[-1], places[-2], places[-1] + 1),
    ):
        last, before = (float((band_in(titles[at]) or "").removesuffix(" nm")) for at in (end, inner))
        expected = 2 * last - before
        if not (0 <= beyond < len(titles) and band_in(f"{expected:g}")):
            continue
        title, whole = titles[beyond], re.sub(r"\d+(?:[.,]\d+)?", f"{expected:g}", titles[end], count=1)
        # Hardly any instrument stops short of 400 or 700 nm, so there any unknown title is suspect.
        is_fraction = re.search(r"\d[.,]\d", "".join(first_cells[beyond : beyond + 1]))
        is_strange = is_fraction and 400 <= expected <= 700 and column_names(titles)[beyond] is None
        if is_strange or _is_typo_of(title[:_LONGEST_TITLE], whole):
            raise TruewhiteError(f"{path}: {title!r} is no wavelength; is it {expected:g} nm?")


def _is_typo_of(title: str, whole: str) -> bool:
    """Whether a title looks like a mistyped `whole`.

    >>> [_is_typo_of(title, "400") for title in ("4OO", "40", "400x?", "D50")]
    [True, True, True, False]
    """
    title, whole = title.translate(_TO_DIGITS), whole.translate(_TO_DIGITS)
    shared = sum(block.size for block in SequenceMatcher(None, title, whole).get_matching_blocks())
    return title.startswith(whole) or max(len(title), len(whole)) - shared <= 1


def curves_in(path: Path, rows: list[Row]) -> Curves:
    bands = sorted((float(name.removesuffix(" nm")), name) for name in rows[0].cells if name.endswith(" nm"))
    if len(bands) < FEWEST_BANDS or bands[0][0] > 420 or bands[-1][0] < 680:
        raise TruewhiteError(f"{path}: spectra must cover 420 to 680 nm, in {FEWEST_BANDS} or more bands")
    wavelengths = np.array([wavelength for wavelength, _ in bands])
    steps = np.diff(wavelengths).round(3)
    for at in np.flatnonzero((steps > 5) & (wavelengths[1:] > 400) & (wavelengths[:-1] < 700)):
        first, second = np.delete(steps, at)[np.clip(at - 1, 0, len(steps) - 3) :][:2]  # the nearest others
        if first == second and steps[at] > 1.9 * first:
            raise TruewhiteError(f"{path}: it has no value between {bands[at][1]} and {bands[at + 1][1]}")
    values = np.empty((len(rows), len(bands)))
    for curve, row in zip(values, rows, strict=True):
        curve[:] = [row.number(name, unit="%") for _, name in bands]
    return Curves(wavelengths, values)


def reflectance_in(path: Path, rows: list[Row]) -> Curves:
    """From 0 to 1, also if the table has percent. Optical brighteners take some surfaces past 1."""
    wavelengths, values = curves_in(path, rows)
    peaks = np.abs(values[:, (wavelengths >= 400) & (wavelengths <= 700)]).max(axis=1, initial=0)
    full = 1 if np.median(peaks) < 2 else 100
    if peaks.max() >= 2 * full:
        tops = "1, or to 100" if np.median(peaks) >= 2 * full else f"{full}, as in the rest of the table"
        raise TruewhiteError(f"{rows[peaks.argmax()].place}: reflectance must run from 0 to {tops}")
    return Curves(wavelengths, values / full)
