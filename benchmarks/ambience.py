"""How close `--ambience auto` comes to the photos that people kept: python -m benchmarks.ambience [FOLDER]

Each finished photo is made into a RAW file, and corrected. The score is its mean CIEDE2000 from that file
developed with the white that gives the photo back. With a folder, it also draws sheets there.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import truewhite
from benchmarks.casts import difference
from benchmarks.photos import ordinary_photos
from benchmarks.real_casts import CASTS, load
from scripts.simulate import CAMERA, digitize, mosaic, on_sensor, save_dng
from truewhite.color import Array
from truewhite.color.camera_matrices import natural_white
from truewhite.color.spaces import SRGB
from truewhite.correction.options import Taste
from truewhite.correction.taste import adjust_to_taste
from truewhite.formats.raw.dng import DngTag
from truewhite.formats.raw.dng_writer import Tags

_SIDE = 352
_FIXED = (0, 0.1, 0.2, 0.3, 0.5, 0.7, 1)
_DAYLIGHT, _LAMPS = (4900, 7500), (2650, 4500)  # kelvin
_FOR_SUNSETS = (5000, 6200)  # a camera's daylight and cloudy settings, with which sunsets are taken
_Scenes = list[tuple[Array, tuple[float, float]]]


def groups() -> dict[str, _Scenes]:
    """None of these photos was used to fit the mood, or to train the scene model."""
    photos = list(ordinary_photos(for_validation=True))
    good = [each.pixels for each in photos if each.label == "good" and not each.is_black_and_white]
    meant = [each.pixels for each in photos if each.label == "meant"]
    meant += map(load, sorted(CASTS.glob("fine/sunset*.jpg")))
    return {
        "sunsets and dusk": [(pixels, _FOR_SUNSETS) for pixels in meant],
        "ordinary, in daylight": [(pixels, _DAYLIGHT) for pixels in good[::6]],
        "ordinary, under lamps": [(pixels, _LAMPS) for pixels in good[3::6]],
    }


def results(pixels: Array, temperature: float, path: Path) -> Iterator[Array]:
    """What is expected, then `auto`, then each fixed ambience."""
    white = CAMERA @ natural_white(temperature)
    scene = cv2.resize(SRGB.curve.decode(pixels / 255), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    no_hint: Tags = {DngTag.AS_SHOT_NEUTRAL: ("2I", np.ones(3))}
    save_dng(path, digitize(mosaic(on_sensor(scene, white / white[1]))), tags=no_hint)
    found = truewhite.find_correction(path)
    tastes = [Taste(ambience="auto"), *(Taste(ambience=share) for share in _FIXED)]
    tasted = [adjust_to_taste(found, taste) for taste in tastes]
    for correction in (found.with_light(tuple(white)), *tasted):
        yield (truewhite.apply(path, correction)[::2, ::2] >> 8).astype(np.uint8)


def draw_sheet(rows: list[list[Array]], path: Path, across: int = 3) -> None:
    """Each photo as expected, with ambience 0, and with auto."""
    trios = [np.hstack([expected, neutral, auto]) for expected, auto, neutral, *_ in rows[:24]]
    whole_rows = range(0, len(trios) - across + 1, across)
    Image.fromarray(np.vstack([np.hstack(trios[at : at + across]) for at in whole_rows])).save(path)


def main() -> None:
    rng, means = np.random.default_rng(0), []
    print(f"{'':26}", *(f"{name:>5}" for name in ("auto", *_FIXED)))
    with tempfile.TemporaryDirectory() as scratch:
        for name, scenes in groups().items():
            rows = [
                list(results(pixels, 1 / rng.uniform(1 / high, 1 / low), Path(scratch, "a.dng")))
                for pixels, (low, high) in scenes
            ]
            means.append(np.mean([[difference(each, row[0]) for each in row[1:]] for row in rows], axis=0))
            print(f"{len(rows):4} {name:21}", *(f"{mean:5.2f}" for mean in means[-1]))
            if len(sys.argv) > 1:
                draw_sheet(rows, Path(sys.argv[1], f"{name}.jpg"))
    print(f"{'mean of the groups':26}", *(f"{mean:5.2f}" for mean in np.mean(means, axis=0)))


if __name__ == "__main__":
    main()
