"""The published learned methods, whose models give the light itself."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.estimation.chroma import to_working_space, within_primaries
from truewhite.estimation.model import run
from truewhite.estimation.sample import Sample


def light_by(method: str, frames: Sequence[Sample], model: Path | None) -> Array:
    """In the first frame's RGB."""
    to_working = to_working_space(frames[0].calibration, frames[0].is_raw)
    return within_primaries(np.linalg.solve(to_working, run(method, frames, model)[0]))


def confidence_of(sample: Sample, model: Path | None) -> Array:
    """Each region's share (8, 8) in the answer of `shufflenet`."""
    # Its even kernel leaves no region centred on the last eighth of the picture.
    return np.pad(run("shufflenet", [sample], model)[1], (0, 1), "edge")
