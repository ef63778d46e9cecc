"""`auto` on real pictures with and without casts, and on the validation photos given casts.

With a folder as its argument, it also draws sheets of before and after there. shared/data/casts/README.md
defines the scores.
"""

import csv
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import truewhite
from benchmarks.casts import Pair, difference, in_8_bits
from benchmarks.inputs import SHARED
from benchmarks.photos import FOLDER, groups_of_faces, ordinary_photos
from scripts.simulate import with_cast
from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D65, xyz_to_lab
from truewhite.correction.highlights import BLOWN

CASTS = SHARED / "casts"
_WANTED = {"neutral": (0, 0), "skin": (15, 18)}  # a* and b* at an L* of 65
_VISIBLY_OFF = 6


class Click(NamedTuple):
    before: Array
    after: Array
    right: Array
    is_unsure: bool

    @property
    def error(self) -> float:
        return difference(self.after, self.right)


def load(path: Path) -> Array:
    return np.array(Image.open(path).convert("RGB"))


def click(before: Array, right: Array, assume_cast: bool = False) -> Click:
    correction = truewhite.find_correction(before, assume_cast=assume_cast)
    return Click(before, truewhite.apply(before, correction), right, correction.estimate.is_unsure)


def with_truths(folder: str) -> list[Pair]:
    shown = [path for path in sorted(CASTS.glob(f"{folder}/*.jpg")) if "truth" not in path.name]
    return [(load(path), load(path.with_name(f"{path.name.split('_')[0]}_truth.jpg"))) for path in shown]


def tint_at(pixels: Array, x: float, y: float, reach: float = 1 / 72) -> Array:
    """The a* and b* of a box's mean colour, once that is scaled to an L* of 65."""
    height, width = pixels.shape[:2]
    rows, columns = (
        slice(max(round((at - reach) * size), 0), round((at + reach) * size))
        for at, size in ((y, height), (x, width))
    )
    xyz = SRGB.to_xyz() @ SRGB.curve.decode(pixels[rows, columns] / 255).mean(axis=(0, 1))
    return xyz_to_lab(xyz / xyz[1] * (81 / 116) ** 3, D65)[1:]


def share_left(clicks: dict[str, Click]) -> float:
    with (CASTS / "real/patches.csv").open() as file:
        distances = [
            [
                np.linalg.norm(tint_at(pixels, float(row["x"]), float(row["y"])) - _WANTED[row["surface"]])
                for pixels in clicks[row["file"]][:2]
            ]
            for row in csv.DictReader(file)
        ]
    before, after = np.mean(distances, axis=0)
    return float(after / before)


def degrees_off(found: Array, right: Array) -> float:
    is_lit = np.minimum(found.max(axis=2), right.max(axis=2)) > 0.06 * 255
    return float(angular_error(found[is_lit] / 255, right[is_lit] / 255).mean())


def with_mild_cast(pixels: Array, rng: np.random.Generator) -> Array:
    """30 to 60 mired, two times in three warm. Blown whites stay white, as in a camera's JPEG."""
    linear = SRGB.curve.decode(pixels / 255)
    shown = with_cast(linear, 1e6 / (1e6 / 6504 + rng.uniform(30, 60) * rng.choice([1, 1, -1])), 9.6)
    blown = np.interp(linear.min(axis=2, keepdims=True), BLOWN, (0, 1))
    return in_8_bits(SRGB.curve.encode(shown + blown * (linear - shown)))


def with_wrong_preset(pixels: Array, preset: Array) -> Array:
    r, g, b = np.moveaxis(pixels / 255, 2, 0)
    return in_8_bits(np.dstack([r, g, b, r * r, g * g, b * b, r * g, r * b, g * b]) @ preset)


def mean_error(clicks: Sequence[Click]) -> float:
    return float(np.mean([each.error for each in clicks]))


def untouched_error(clicks: Sequence[Click]) -> float:
    return float(np.mean([difference(each.before, each.right) for each in clicks]))


def print_flags(name: str, good: Sequence[Click], others: Sequence[Click]) -> None:
    wrong = [each.is_unsure for each in (*good, *others) if each.error > _VISIBLY_OFF]
    named = np.mean([each.is_unsure for each in good])
    print(
        f"{name}: unsure of {named:.0%} of the good photos, and of {sum(wrong)} of {len(wrong)} wrong results"
    )


def score_real_pictures(assume_cast: bool) -> dict[str, list[Click]]:
    real, fine = (
        {
            path.name: click(load(path), load(path), assume_cast)
            for path in sorted(CASTS.glob(f"{folder}/*.jpg"))
        }
        for folder in ("real", "fine")
    )
    pairs, mixed = (
        [click(*pair, assume_cast) for pair in with_truths(folder)] for folder in ("pairs", "mixed")
    )
    changes = np.array([each.error for each in fine.values()])
    sunset = max(each.error for name, each in fine.items() if name.startswith("sunset"))
    angles = [degrees_off(each.after, each.right) for each in mixed]
    print(f"real: {share_left(real):.2f} of the cast is left")
    print(f"pairs: {mean_error(pairs):.2f}, from {untouched_error(pairs):.2f}")
    print(f"mixed: {np.mean(angles):.1f} degrees")
    print(f"fine: changed by {changes.mean():.2f}, {np.mean(changes > 4):.0%} by over 4")
    print(f"sunsets: changed by up to {sunset:.1f}")
    print_flags("fine and pairs", list(fine.values()), pairs)
    corrected = [*real.values(), *pairs]
    again = [click(each.after, each.after, assume_cast).error for each in corrected]
    lighter = [np.abs(np.diff([_lightness(pixels) for pixels in each[:2]])) for each in corrected]
    print(f"real and pairs: a second run changes {np.mean(again):.2f}, at most {max(again):.1f}")
    print(f"real and pairs: mean L* moves by {np.mean(lighter):.1f}, at most {np.max(lighter):.1f}")
    return {"real": list(real.values()), "pairs": pairs, "fine": list(fine.values())}


def _lightness(pixels: Array) -> float:
    return float(xyz_to_lab(SRGB.curve.decode(pixels[::4, ::4] / 255) @ SRGB.to_xyz().T, D65)[..., 0].mean())


def score_validation_photos() -> None:
    rng, presets = np.random.default_rng(0), np.load(FOLDER / "wrong_presets.npy")
    everything = list(ordinary_photos(for_validation=True))
    photos = [photo for photo in everything if photo.label == "good" and not photo.is_black_and_white]
    good = [click(photo.pixels, photo.pixels) for photo in photos]
    mild = [click(with_mild_cast(photo.pixels, rng), photo.pixels) for photo in photos]
    strong = [click(with_wrong_preset(photo.pixels, rng.choice(presets)), photo.pixels) for photo in photos]
    print(f"{len(photos)} validation photos: changed by {mean_error(good):.2f}")
    for name, clicks in (("mild casts", mild), ("wrong presets", strong)):
        print(f"{name}: {mean_error(clicks):.2f}, from {untouched_error(clicks):.2f}")
    print_flags("validation", good, mild + strong)

    own = [click(photo.pixels, photo.pixels) for photo in everything if photo.label == "cast"]
    print(f"of {len(own)} with a cast of their own, {sum(each.error > 2 for each in own)} change by over 2")

    errors, groups = defaultdict(list), groups_of_faces()
    for face in (photo for photo in photos if photo.source == "faces"):
        for preset in np.random.default_rng(1).choice(presets, 12):  # the same casts for every face
            found = click(with_wrong_preset(face.pixels, preset), face.pixels)
            skin = [pixels[70:120, 48:128] for pixels in (found.after, found.right)]
            chroma = [np.linalg.norm(tint_at(pixels, 0.5, 0.5, reach=0.5)) for pixels in skin]
            errors[groups[face.name]].append((difference(*skin), float(chroma[0] / chroma[1])))
    for group, values in sorted(errors.items()):
        error, chroma_kept = np.mean(values, axis=0)
        print(f"skin, {group}, {len(values) // 12} faces: {error:.2f}, with {chroma_kept:.0%} of its chroma")


def draw_sheet(clicks: Sequence[Click], path: Path, side: int = 220, columns: int = 6) -> None:
    sheet = Image.new("RGB", (columns * side, 2 * side * -(-len(clicks) // columns)))
    for number, each in enumerate(clicks):
        for row, pixels in enumerate(each[:2], 2 * (number // columns)):
            sheet.paste(Image.fromarray(pixels).resize((side, side)), (number % columns * side, row * side))
    sheet.save(path)


def save_sheet(rows: Sequence[Sequence[Array]], path: Path, size: tuple[int, int] = (200, 150)) -> None:
    """Each row is versions of one photo. Two rows stand side by side."""
    strips = [np.hstack([np.array(Image.fromarray(each).resize(size)) for each in row]) for row in rows]
    strips += [np.zeros_like(strips[0])] * (len(strips) % 2)
    Image.fromarray(np.hstack([np.vstack(strips[::2]), np.vstack(strips[1::2])])).save(path, quality=90)


def main() -> None:
    for name, clicks in score_real_pictures(assume_cast=False).items():
        if len(sys.argv) > 1:
            most_changed = sorted(clicks, key=lambda each: -difference(each.before, each.after))
            draw_sheet(most_changed[:18], Path(sys.argv[1], f"{name}.png"))
    score_validation_photos()
    print("With --assume-cast:")
    score_real_pictures(assume_cast=True)


if __name__ == "__main__":
    main()
