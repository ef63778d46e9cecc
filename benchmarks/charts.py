"""How often `--method chart` finds a chart in a camera's JPEG, and how often in an ordinary photo.

    python -m benchmarks.charts [--tuning]

Each photo of a chart is shot again by simulated cameras, in other lights, sizes and angles, with blur, noise
and uneven light. The right light is that of the second grey, or of the third where the second is clipped.
The finder was tuned on the `--tuning` set: a drawn chart, and other ordinary photos.
"""

import sys
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import imagecodecs
import numpy as np

import truewhite
from benchmarks.inputs import SHARED
from scripts.simulate import camera_jpeg, chart_picture, with_cast
from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D50, lab_to_xyz
from truewhite.profiles.patches import chart_lab

# The second grey and the third, as shares of the width and height.
_REAL = {
    "raw/canon_g2_0304.crw": ((0.285, 0.77), (0.43, 0.77)),
    "raw/canon_g2_0305.crw": ((0.49, 0.70), (0.72, 0.70)),
    "raw/canon_g2_0313.crw": ((0.46, 0.69), (0.72, 0.69)),
    "raw/colorchart.dng": ((0.455, 0.81), (0.525, 0.81)),
    "raw/kodak_dc120_08.kdc": ((0.05, 0.5), (0.17, 0.5)),
    "raw/nikon_d2h.nef": ((0.395, 0.69), (0.465, 0.69)),
}
_LIGHTS = {"warm": (2600, 4000), "neutral": (4800, 7500), "cold": (9000, 20000)}
_SHOTS = 60  # for each kind of light


class Chart(NamedTuple):
    linear: Array  # sRGB, with the second grey at 1
    greys: Array  # the x and y of the second and the third


def real_charts() -> Iterator[Chart]:
    for name, shares in _REAL.items():
        pixels = truewhite.correct(SHARED / name, method="chart", exposure=-2) / 65535
        scale = min(1, 1400 / pixels.shape[1])
        linear = cv2.resize(SRGB.curve.decode(pixels), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        greys = np.array(shares) * linear.shape[1::-1]
        yield Chart((linear / _mean_at(linear, greys[0], 4)[1]).astype(np.float32), greys)


def drawn_charts() -> Iterator[Chart]:
    """Whole, and cut off at the top or a side."""
    colors = lab_to_xyz(chart_lab()) @ SRGB.from_xyz(D50).T
    whole = (chart_picture(colors).clip(0.02) / colors[19, 1]).astype(np.float32)
    for top, left, right in ((0, 0, 724), (0, 0, 724), (200, 100, 500), (240, 210, 724)):
        yield Chart(whole[top:, left:right], np.array([[251.0, 369], [325, 369]]) - (left, top))


def shot_again(chart: Chart, kelvins: tuple[int, int], rng: np.random.Generator) -> tuple[Array, Array]:
    """A JPEG's pixels, and the right light."""
    height, width = chart.linear.shape[:2]
    side = int(rng.choice([400, 640, 1200]))
    size = np.array([side, side * 3 // 4])
    pitch = float(np.linalg.norm(chart.greys[1] - chart.greys[0]))
    scale = max(side / width * rng.uniform(0.35, 0.95), 14 / pitch)
    angle, tilt = rng.normal(0, 12) + 90 * rng.choice([0, 0, 0, 1, 2]), np.radians(rng.uniform(-40, 40))
    turn = np.vstack([np.c_[cv2.getRotationMatrix2D((0, 0), angle, scale)[:, :2], size / 2], [0, 0, 1]])
    lean = np.array([[np.cos(tilt), 0, 0], [0, 1, 0], [np.sin(tilt) / width / 2, 0, 1]])
    perspective = turn @ lean @ [[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]]
    greys = cv2.perspectiveTransform(chart.greys[None], perspective)[0]
    if not all(((at > 0) & (at < size)).all() for at in greys[0] + [[-0.5], [2.5]] * (greys[1] - greys[0])):
        return shot_again(chart, kelvins, rng)  # three greys must be in view
    smooth = cv2.GaussianBlur(chart.linear, (0, 0), 0.3 / scale)
    scene: Array = cv2.warpPerspective(smooth, perspective, size.tolist(), borderValue=(0.4, 0.4, 0.4))
    scene = cv2.GaussianBlur(scene, (0, 0), max(0.4, pitch * scale * rng.uniform(0, 0.05)))

    y, x = np.mgrid[: size[1], : size[0]].astype(np.float32) / side - 0.45
    across, down, corners = rng.uniform(-0.7, 0.7), rng.uniform(-0.7, 0.7), rng.uniform(0, 1.5)
    shading: Array = np.exp(across * x + down * y - corners * (x**2 + y**2))[..., None]
    flare: Array = np.array(rng.uniform(0, 0.03), np.float32)
    scene = np.asarray(scene * shading + flare, np.float32)
    kelvin = 1 / rng.uniform(1 / kelvins[1], 1 / kelvins[0])
    scene = with_cast(scene, kelvin, rng.normal(0, 12)) * np.float32(rng.uniform(0.12, 0.55))
    grain = cv2.GaussianBlur(rng.standard_normal(scene.shape, np.float32), (0, 0), 0.6)
    scene += grain * np.sqrt(scene.clip(0) + 0.02) * np.float32(rng.choice([0.01, 0.02, 0.06]))
    pixels = camera_jpeg(scene, contrast=rng.uniform(1, 1.7), quality=int(rng.integers(70, 96)))

    linear = SRGB.curve.decode(pixels / np.float32(255))
    second, third = (_mean_at(linear, at, round(0.15 * pitch * scale)) for at in greys)
    return pixels, second if second.max() < 0.95 else third


def ordinary_photos(is_tuning: bool) -> Iterator[Array]:
    paths = sorted([*SHARED.glob("finished/*.jpg"), *SHARED.glob("casts/[fr]*/*.jpg")])
    for path in paths[not is_tuning :: 2]:
        if path.stem != "color_chart":
            yield imagecodecs.imread(path)
    for name in ("coco", "cid22"):
        with zipfile.ZipFile(SHARED / f"photos/{name}.zip") as archive:
            names = sorted(each for each in archive.namelist() if each.endswith(".webp"))
            yield from (imagecodecs.webp_decode(archive.read(each)) for each in names[not is_tuning :: 6])


def light_of_chart(pixels: Array) -> Array | None:
    try:
        found = truewhite.estimate(pixels, method="chart")
    except truewhite.TruewhiteError:
        return None
    return None if found.note else np.array(found.illuminant)  # with a note, it took a grey card


def _mean_at(linear: Array, place: Array, reach: int) -> Array:
    return cv2.getRectSubPix(linear.astype(np.float32), (2 * reach + 1,) * 2, place.tolist()).mean(
        axis=(0, 1)
    )


def main(is_tuning: bool) -> None:
    charts = list(drawn_charts() if is_tuning else real_charts())
    for name, kelvins in _LIGHTS.items():
        rng = np.random.default_rng(int(is_tuning))
        counts: Counter[str] = Counter()
        for number in range(_SHOTS):
            pixels, right = shot_again(charts[number % len(charts)], kelvins, rng)
            light = light_of_chart(pixels)
            counts["missed" if light is None else "right" if angular_error(light, right) < 4 else "off"] += 1
        print(f"{name}: {counts['right']} within 4°, {counts['off']} further off, {counts['missed']} missed")
    finds = [light_of_chart(pixels) is not None for pixels in ordinary_photos(is_tuning)]
    print(f"ordinary photos: a chart in {sum(finds)} of {len(finds)}")


if __name__ == "__main__":
    main("--tuning" in sys.argv)
