"""`--mixed-light` on ray-traced rooms, on photos given two lights, and on photos that have one.

With a folder as its argument, it also draws sheets there. shared/data/casts/README.md defines the score.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

import truewhite
from benchmarks.casts import Pair, difference, in_8_bits
from benchmarks.photos import ordinary_photos
from benchmarks.real_casts import CASTS, degrees_off, load, save_sheet, with_truths
from scripts.simulate import with_cast
from truewhite.checks import Rectangle
from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.color.spaces import SRGB

_SPOT = 5  # pixels a side


def greys_in(shown: Array, right: Array) -> list[Rectangle]:
    """Where a user might click: of the even, mid-grey spots, nearly the bluest and nearly the most orange."""
    seen, true = (cv2.blur(each.astype(np.float32), (_SPOT, _SPOT)) + 1 for each in (shown, right))
    roughness = cv2.blur(np.abs(right - true).max(axis=2), (_SPOT, _SPOT))
    tint = (
        angular_error(true, np.ones(3))
        + roughness / 4
        + 100 * ((true.min(axis=2) < 60) | (seen.max(axis=2) > 240))
    )
    tint = tint[_SPOT:-_SPOT, _SPOT:-_SPOT]
    places = np.argwhere(tint <= max(np.percentile(tint, 2), 2.5)) + _SPOT
    colors = seen[*places.T]
    order = np.argsort(colors[:, 0] / colors[:, 2])
    return [
        (x - _SPOT // 2, y - _SPOT // 2, _SPOT, _SPOT)
        for y, x in places[order[[len(order) // 25, -1 - len(order) // 25]]].tolist()
    ]


def with_two_lights(right: Array, rng: np.random.Generator) -> Array:
    """Daylight from one side and a lamp from the other, with the camera set somewhere between."""
    turn, mired = rng.uniform(0, 2 * np.pi), 154 - rng.uniform(0, 60)
    down, across = np.indices(right.shape[:2]) / np.array(right.shape[:2])[:, None, None] - 0.5
    share = 1 / (1 + np.exp(rng.uniform(5, 20) * (across * np.cos(turn) + down * np.sin(turn))))[..., None]
    linear = SRGB.curve.decode(right / 255)
    daylight, lamp = (with_cast(linear, 1e6 / each, 9.6) for each in (mired, mired + rng.uniform(90, 170)))
    return in_8_bits(SRGB.curve.encode((daylight + share * (lamp - daylight)).clip(0, 1)))


def score_two_lights(name: str, pairs: list[Pair], sheets: Path | None) -> None:
    rows, noted = [], 0
    for shown, right in pairs:
        plain, (first, second) = truewhite.find_correction(shown), greys_in(shown, right)
        noted += plain.estimate.seems_mixed
        try:
            clicked = truewhite.correct(shown, grey=first, second_grey=second)
        except truewhite.TruewhiteError:  # it has nothing grey
            clicked = shown
        rows.append(
            [shown, truewhite.apply(shown, plain), truewhite.correct(shown, mixed_light=True), clicked, right]
        )
    before, one, two, greys = np.mean(
        [[degrees_off(each, row[-1]) for each in row[:-1]] for row in rows], axis=0
    )
    print(
        f"{name}: untouched {before:.2f}, one light {one:.2f}, mixed {two:.2f}, two greys {greys:.2f} degrees"
    )
    print(f"  a plain run notes {noted} of {len(rows)}")
    if sheets:
        save_sheet(rows[:15], sheets / f"mixed {name}.jpg")


def score_one_light(name: str, photos: list[Array]) -> None:
    plain = list(map(truewhite.find_correction, photos))
    changes = np.array(
        [
            difference(truewhite.correct(photo, mixed_light=True), truewhite.apply(photo, each))
            for photo, each in zip(photos, plain, strict=True)
        ]
    )
    print(f"{name}: {changes.mean():.2f} from plain, {np.sum(changes > 1)} of {len(photos)} by over 1")
    print(f"  a plain run notes {sum(each.estimate.seems_mixed for each in plain)}")


def main() -> None:
    sheets, rng = Path(sys.argv[1]) if sys.argv[1:] else None, np.random.default_rng(0)
    good = [photo.pixels for photo in ordinary_photos(for_validation=True) if photo.label == "good"][::4]
    score_two_lights("rooms", with_truths("mixed"), sheets)
    score_two_lights("validation", [(with_two_lights(photo, rng), photo) for photo in good], sheets)
    score_one_light("validation, as it is", good)
    for folder in ("fine", "real", "pairs"):
        score_one_light(folder, list(map(load, sorted(CASTS.glob(f"{folder}/*.jpg")))))


if __name__ == "__main__":
    main()
