"""`--faded` beside GIMP's Auto White Balance, on photos and kinds of fading that it was not trained on.

With a folder as its argument, it also draws a sheet there. The fading is simulated, but not as in training:
the dyes have spectra here, and fade by other laws.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

import truewhite
from benchmarks.casts import difference, in_8_bits
from benchmarks.inputs import SHARED
from benchmarks.photos import ordinary_photos
from benchmarks.real_casts import CASTS, load, save_sheet
from scripts.simulate_fading import KINDS, faded
from truewhite.color import Array
from truewhite.color.spaces import SRGB

_SIDE = 400
_CLIPPED_BY_GIMP = 0.6  # per cent at each end


def as_gimp_would(pixels: Array) -> Array:
    """Colors > Auto > White Balance stretches each channel by itself, in linear light."""
    return in_8_bits(SRGB.curve.encode(_stretched(SRGB.curve.decode(pixels / 255))))


def by_auto_levels(pixels: Array) -> Array:
    """The same on encoded values, which suits fading better."""
    return in_8_bits(_stretched(pixels / 255))


def _stretched(values: Array) -> Array:
    low, high = np.percentile(values, (_CLIPPED_BY_GIMP, 100 - _CLIPPED_BY_GIMP), axis=(0, 1))
    return np.asarray(((values - low) / np.maximum(high - low, 1e-3)).clip(0, 1))


def restored(pixels: Array) -> Array:
    return truewhite.correct(pixels, faded=True)


def small(path: Path) -> Array:
    (picture := Image.fromarray(load(path))).thumbnail((_SIDE, _SIDE))
    return np.array(picture)


def score(name: str, photos: list[Array], sheets: Path | None) -> None:
    rng, rows = np.random.default_rng(0), []
    methods: list[Callable[[Array], Array]] = [np.asarray, as_gimp_would, by_auto_levels, restored]
    for number, right in enumerate(photos):
        scan = faded(right, list(KINDS)[number % len(KINDS)], rng.uniform(0.5, 1))
        rows.append([*(method(scan) for method in methods), right])
    errors = np.array([[difference(each, row[-1]) for each in row[:-1]] for row in rows])
    parts = {name: errors} | {f"  {kind}": errors[number :: len(KINDS)] for number, kind in enumerate(KINDS)}
    for part, (before, by_gimp, levels, ours) in ((part, each.mean(axis=0)) for part, each in parts.items()):
        shares = f"{ours / before:.2f} of the fading, {ours / by_gimp:.2f} of GIMP's"
        print(
            f"{part}: faded {before:.1f}, GIMP {by_gimp:.1f}, levels {levels:.1f}, ours {ours:.1f}: {shares}"
        )
    if sheets:
        save_sheet(rows[:15], sheets / f"faded {name}.jpg")


def main() -> None:
    sheets = Path(sys.argv[1]) if sys.argv[1:] else None
    good = [photo.pixels for photo in ordinary_photos(for_validation=True) if photo.label == "good"]
    score("validation", good[::3], sheets)
    score("camera JPEGs", list(map(small, sorted(CASTS.glob("fine/*.jpg")))), sheets)
    score(
        "edited photos",
        [small(path) for path in sorted(SHARED.glob("finished/*")) if path.suffix != ".csv"],
        sheets,
    )


if __name__ == "__main__":
    main()
