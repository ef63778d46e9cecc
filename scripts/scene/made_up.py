"""Pictures of the kinds that the training photos are short of. Each function returns one in 8-bit sRGB."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.casts import in_8_bits
from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.estimation.chroma import from_chroma
from truewhite.estimation.sample import THUMBNAIL

_SIDE = 2 * THUMBNAIL
_DOWN, _ACROSS = np.mgrid[0 : 1 : _SIDE * 1j, 0 : 1 : _SIDE * 1j].astype(np.float32)[..., None]
_ZENITHS = [
    (40, 70, 130),
    (90, 110, 150),
    (70, 50, 110),
    (120, 110, 120),
    (150, 80, 50),
    (25, 30, 60),
    (200, 120, 60),
]
_MIDDLES = [
    (230, 170, 110),
    (220, 130, 130),
    (190, 160, 170),
    (240, 140, 50),
    (210, 200, 170),
    (170, 90, 110),
]
_HORIZONS = [(255, 150, 40), (240, 90, 30), (255, 200, 90), (230, 130, 120), (200, 60, 40), (250, 170, 110)]


def sunset(rng: Generator) -> Array:
    horizon = rng.uniform(0.45, 0.9)
    zenith, middle, low = (
        rng.choice(colors) / 255 + rng.normal(0, 0.04, 3) for colors in (_ZENITHS, _MIDDLES, _HORIZONS)
    )
    height, bend = np.abs(1 - _DOWN / horizon), rng.uniform(0.15, 0.6)
    sky = _blend(_blend(low, middle, height / bend), zenith, (height - bend) / (1 - bend))
    for color in (low * rng.uniform(0.8, 1.1), zenith * rng.uniform(0.4, 0.9) + 0.1 * low):
        sky = _blend(
            sky, color, (_noise(rng, rng.uniform(2, 5)) - rng.uniform(-0.2, 1.5)) * rng.uniform(0.5, 2)
        )
    if rng.random() < 0.6:
        distance = np.hypot(_ACROSS - rng.uniform(0.2, 0.8), (height - rng.uniform(0, 0.25)) * horizon)
        sky = (
            sky
            + np.exp(-distance / rng.uniform(0.03, 0.2)) * (0.6, 0.45, 0.15)
            + (distance < rng.uniform(0, 0.04))
        )
    water = sky * rng.uniform(0.4, 0.85) * (1 + 0.15 * _noise(rng, 12))
    land = (rng.uniform(0.01, 0.2) * (1 + 0.4 * _noise(rng, 2))) * (low + zenith + 0.3) / 1.5
    picture = np.where(horizon < _DOWN, water if rng.random() < 0.5 else land, sky)
    skyline = _noise(rng, 1)[0] * rng.uniform(0.005, 0.09) + rng.uniform(0, 0.08)
    if rng.random() < 0.35:  # houses
        skyline = (rng.uniform(0, 1, 22) ** 2 * rng.uniform(0.1, 0.4)).repeat(_SIDE // 22)[:, None]
    picture = _blend(
        picture, land, ((horizon - skyline < _DOWN) & (horizon + 0.01 > _DOWN)) * rng.uniform(0.7, 1.5)
    )
    return _finished(picture * rng.uniform(0.7, 1.05))


def candlelit(rng: Generator, photo: Array) -> Array:
    """The photo in the dark, lit by a few flames that are in the frame."""
    light, flames = np.zeros_like(_DOWN), np.zeros_like(_DOWN)
    middle, size = rng.uniform(0.3, 0.7, 2), rng.uniform(0.008, 0.03)
    for across, down in (places := middle + rng.normal(0, 1, (rng.integers(1, 8), 2)) * (0.15, 0.05)):
        light += (
            1
            / (1 + (np.hypot(_ACROSS - across, _DOWN - down) / rng.uniform(0.08, 0.2)) ** 3)
            / len(places) ** 0.5
        )
        flames += np.exp(-(((_ACROSS - across) / size) ** 2) - ((_DOWN - down) / (2.5 * size)) ** 2)
        below = _DOWN - down - 3 * size
        flames += (
            0.07 * (np.abs(_ACROSS - across) < 2 * size) * (below > 0) * np.exp(-np.abs(below) / (5 * size))
        )
    scene = SRGB.curve.decode(cv2.resize(photo, (_SIDE, _SIDE)) / np.float32(255))
    green = rng.uniform(0.25, 0.5)
    linear = (scene * light * rng.uniform(0.1, 0.9) + 12 * flames) * (1, green, green**2.2)
    return _finished(SRGB.curve.encode(linear.clip(0, 1)))


def dive(rng: Generator, photo: Array) -> Array:
    """A part of the photo as a reef or a swimmer in open water, in the colours of a diver's edit."""
    slope = 1 + rng.uniform(0.2, 1.2) * (0.5 - _DOWN) + 0.06 * _noise(rng, 0.5, octaves=2)
    water = rng.uniform(0.1, 0.4) * slope.clip(0.2) ** 2 * (rng.uniform(0.15, 0.5), 1, rng.uniform(1.15, 2.2))
    if rng.random() < 0.5:
        nearness = 6 * (_DOWN - rng.uniform(-0.2, 0.7)) + _noise(rng, 1)
    else:
        across, down = rng.uniform(0.3, 0.7, 2)
        nearness = 2.5 - np.hypot(_ACROSS - across, _DOWN - down) / rng.uniform(0.08, 0.18) + _noise(rng, 1)
    subject = SRGB.curve.decode(cv2.resize(photo, (_SIDE, _SIDE)) / np.float32(255))
    share = (nearness * rng.choice([0.5, 3, 8])).clip(0, 1) * rng.uniform(0.8, 1)
    specks = rng.random(_DOWN.shape) < rng.uniform(0, 0.002)
    return _finished(SRGB.curve.encode(_blend(water, subject, share) + 0.4 * specks))


def graphic(rng: Generator) -> Array:
    """A screenshot or a drawing: flat colours, shapes and text."""
    palette = [_paint(rng) for _ in range(rng.integers(2, 7))]
    canvas = np.full((_SIDE, _SIDE, 3), _paint(rng), np.uint8)
    is_drawing = rng.random() < 0.4
    for _ in range(rng.integers(2, 16)):
        color, (first, second) = (
            palette[rng.integers(len(palette))],
            rng.integers(-40, _SIDE + 40, (2, 2)).tolist(),
        )
        if not is_drawing:
            cv2.rectangle(
                canvas, first, (second[0], first[1] + int(rng.choice([14, 30, 120, 400]))), color, -1
            )
        elif rng.random() < 0.5:
            cv2.circle(
                canvas, first, int(rng.integers(8, 90)), color, int(rng.choice([-1, -1, 2])), cv2.LINE_AA
            )
        else:
            corners = [np.array(first) + rng.integers(-90, 90, (rng.integers(3, 6), 2))]
            cv2.fillPoly(canvas, corners, color, cv2.LINE_AA)
            cv2.polylines(canvas, corners, True, (30, 30, 30), int(rng.integers(1, 3)), cv2.LINE_AA)
    _write(rng, canvas, int(rng.integers(0, 3) if is_drawing else rng.integers(6, 30)), palette)
    return _finished(canvas / 255)


def painted(rng: Generator, photo: Array | None = None) -> Array:
    """A frame of one strong colour: a wall or a cloth. With a photo, it is the backdrop of a part of that."""
    hue = np.array([[[rng.uniform(0, 360), rng.uniform(0.65, 1), rng.uniform(0.4, 0.95)]]], np.float32)
    picture = cv2.cvtColor(hue, cv2.COLOR_HSV2RGB) * (
        1 + rng.choice([0, 0.03, 0.08]) * _noise(rng, 1, octaves=int(rng.integers(1, 7)))
    )
    if photo is not None:
        outline = np.hypot(_ACROSS - 0.5, _DOWN - 0.55) + 0.05 * _noise(rng, 1, octaves=3)
        picture = _blend(picture, cv2.resize(photo, (_SIDE, _SIDE)) / 255, outline < rng.uniform(0.2, 0.4))
    return _finished(picture)


def before_wall(rng: Generator, subject: Array | None) -> Array:
    """A wall or a backdrop, bare or with a part of a picture before it. Few are grey, and none says so."""
    # Wood, plaster, sand and sky have the colours that lights have.
    middle, spread = rng.choice(
        [((0.15, -0.02), (0.4, 0.06)), ((0, 0), (0.6, 0.3)), ((0, 0), (0.01, 0.01))], p=(0.55, 0.3, 0.15)
    )
    paint = from_chroma(rng.normal(middle, spread, 2))
    shading = 1 + rng.uniform(-0.5, 0.5) * (_ACROSS - 0.5) + rng.uniform(-0.5, 0.5) * (_DOWN - 0.5)
    texture = 1 + rng.choice([0, 0.03, 0.12]) * _noise(rng, 1, octaves=int(rng.integers(1, 7)))
    picture = (rng.uniform(0.1, 0.6) * paint / paint.max() * shading * texture).clip(0, 1) ** (1 / 2.2)
    if subject is not None:
        outline = np.hypot(_ACROSS - 0.5, _DOWN - 0.55) + 0.05 * _noise(rng, 1, octaves=3)
        picture = _blend(
            picture, cv2.resize(subject, (_SIDE, _SIDE)) / 255, outline < rng.uniform(0.15, 0.45)
        )
    return _finished(picture)


def flat_subject(rng: Generator) -> Array:
    """A photo of a chart, a card or a printed page. It looks like a graphic, but a cast on it is a fault."""
    canvas = np.full((_SIDE, _SIDE, 3), rng.integers(20, 230), np.uint8)
    if (kind := rng.random()) < 0.3:
        canvas = np.maximum(canvas, 130)
        _write(rng, canvas, 30, [])
    elif kind < 0.9:
        rows, columns = rng.integers(3, 16, 2)
        spread = rng.uniform(0.1, 1.1) * (rng.random((rows, columns, 1)) > 0.25)
        colors = rng.uniform(0.25, 0.9, (rows, columns, 1)) * (
            1 + spread * rng.uniform(-0.7, 0.7, (rows, columns, 3))
        )
        cell = (_SIDE * rng.choice([0.6, 0.8, 1]) / np.array([rows, columns])).astype(int)
        patches = in_8_bits(colors).repeat(cell[0], 0).repeat(cell[1], 1)
        top, left = (_SIDE - np.array(patches.shape[:2])) // 2
        canvas[top : top + patches.shape[0], left : left + patches.shape[1]] = patches
    shading = 1 + rng.uniform(0, 0.08) * (_noise(rng, 1, octaves=1) - 1)
    return _finished(canvas / 255 * shading + rng.normal(0, rng.uniform(0, 0.02), shading.shape))


def _paint(rng: Generator) -> list[int]:
    level, spread = rng.choice([(255, 0), (235, 18), (235, 18), (40, 18), (150, 70), (150, 70)])
    return [int(value) for value in rng.normal(level, spread, 3).clip(0, 255)]


def _write(rng: Generator, canvas: Array, lines: int, inks: list[list[int]]) -> None:
    size, left = rng.uniform(0.25, 0.6), int(rng.integers(5, 100))
    for down in rng.choice(np.arange(10, _SIDE, int(30 * size)), lines):
        text = "".join(rng.choice(list(string.ascii_lowercase + " " * 6), rng.integers(5, 60)))
        plain = [20] * 3 if canvas[down, left].mean() > 110 else [235] * 3
        ink = inks[rng.integers(len(inks))] if inks and rng.random() < 0.3 else plain
        cv2.putText(canvas, text, (left, int(down)), cv2.FONT_HERSHEY_SIMPLEX, size, ink, 1, cv2.LINE_AA)


def _noise(rng: Generator, stretch: float, octaves: int = 6) -> Array:
    """Clouds (_SIDE, _SIDE, 1), `stretch` times as wide as they are high."""
    layers = (
        0.62**octave
        * cv2.resize(
            rng.standard_normal((int(3 * 2**octave * stretch), 3 * 2**octave), np.float32),
            (_SIDE, _SIDE),
            interpolation=cv2.INTER_CUBIC,
        )
        for octave in range(octaves)
    )
    return np.asarray(sum(layers))[..., None]


def _blend(under: Array, over: Array, share: Array) -> Array:
    return np.asarray(under + (over - under) * share.clip(0, 1), np.float32)


def _finished(encoded: Array) -> Array:
    return cv2.resize(in_8_bits(encoded), (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
