"""The published learned methods, whose models give the light itself. docs/methods.md cites their papers."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.estimation.chroma import clip_to_gamut, to_working_space
from truewhite.estimation.measurement import Measurement
from truewhite.estimation.model import name_of_model, run
from truewhite.estimation.sample import Sample


def _estimate(method: str, frames: Sequence[Sample], model: Path | None) -> Measurement:
    """The light is in the first frame's RGB."""
    light = np.linalg.solve(to_working_space(frames[0].info), run(method, frames, model)[0])
    return Measurement(method, clip_to_gamut(light), model=name_of_model(method, model))


luminance_table = partial(_estimate, "luminance-table")
luminance_net = partial(_estimate, "luminance-net")
shufflenet = partial(_estimate, "shufflenet")


def confidence_of(sample: Sample, model: Path | None) -> Array:
    """Each region's share (8, 8) in the answer of `shufflenet`."""
    # Its even kernel leaves no region centred on the last eighth of the picture.
    return np.pad(run("shufflenet", [sample], model)[1], (0, 1), "edge")
