"""Labelled thumbnails made into what they do not cover: whole DNG files, and as-shot values."""

from pathlib import Path

import cv2
import numpy as np

from scripts.simulate import digitize, mosaic, save_dng
from truewhite.color import Array
from truewhite.color.temperature import temperature_to_xy
from truewhite.estimation.chroma import from_chroma
from truewhite.formats.raw.dng import DngTag
from truewhite.formats.raw.dng_writer import Tags
from truewhite.labelled.sets import LabelledPhoto

_PRESETS = ((2850, 0), (4000, 20), (5200, 5), (6000, 5), (7000, 5))


def as_dng(
    photo: LabelledPhoto,
    path: Path,
    size: tuple[int, int] = (1500, 1000),
    exposure: float = 1.0,
    turns: int = 0,
    electrons: float = 30_000,
    as_shot: Array | None = None,
) -> Path:
    """An enlarged Bayer mosaic. `electrons` at the white level set the noise: 30,000 is ISO 100."""
    colors = np.rot90(cv2.resize(photo.sample.rgb, size, interpolation=cv2.INTER_LINEAR), turns)
    values = mosaic(exposure * colors)
    noise = np.random.default_rng(0).standard_normal(values.shape, np.float32)
    values = values + noise * np.sqrt(values * electrons + 2**2) / electrons
    tags: Tags = {
        DngTag.COLOR_MATRIX: ("2i", photo.sample.info.matrices.matrix()),
        DngTag.AS_SHOT_NEUTRAL: ("2I", np.ones(3) if as_shot is None else as_shot / as_shot.max()),
    }
    return save_dng(path, digitize(values), tags=tags)


def good_auto(photo: LabelledPhoto, rng: np.random.Generator) -> Array:
    """Off by about 2.4 degrees on average, mostly between warm and cool."""
    return photo.light * from_chroma(rng.normal(0, (0.11, 0.03)))


def forgotten_preset(photo: LabelledPhoto, rng: np.random.Generator) -> Array:
    return photo.sample.info.matrices.light(temperature_to_xy(*rng.choice(_PRESETS)))


def nonsense(photo: LabelledPhoto, rng: np.random.Generator) -> Array:
    return photo.sample.info.matrices.light(
        temperature_to_xy(1e6 / rng.uniform(50, 450), rng.uniform(-80, 80))
    )
