"""Scoring a method on a labelled set, with the statistics that papers on colour constancy report."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from truewhite import estimation
from truewhite.color.difference import angular_error
from truewhite.correction.decide import measure_and_decide
from truewhite.estimation.estimate import Estimate
from truewhite.estimation.model_files import kind_of_model
from truewhite.estimation.options import Finding
from truewhite.labelled.failures import Failures
from truewhite.labelled.sets import read_set


@dataclass(frozen=True)
class Scores:
    """Statistics of the angles between the estimated and the true lights, in degrees."""

    photos: int
    mean: float
    median: float
    trimean: float
    best25: float  # the mean of the best quarter
    worst25: float  # the mean of the worst quarter
    maximum: float


@dataclass(frozen=True)
class ScoredPhoto:
    """One photo's estimate, and its angle from the true light in degrees, in the photo's linear RGB."""

    set: Path
    name: str  # as in the set's CSV file
    estimate: Estimate
    angular_error: float


@dataclass(frozen=True)
class Evaluation:
    """How a method did on one labelled set.

    Attributes:
        set: The set, as it was given.
        photos: A `ScoredPhoto` for each photo that could be read.
        scores: Their `Scores`. None if no photo could be read.
        errors: A message for each row that was left out, or for the whole set.
        notes: What else is worth knowing.
    """

    set: Path
    photos: tuple[ScoredPhoto, ...]
    scores: Scores | None
    errors: tuple[str, ...]
    notes: tuple[str, ...]


def evaluate_set(
    path: Path, finding: Finding, failures: Failures, on_photo: Callable[[ScoredPhoto], object]
) -> Evaluation:
    photos, scored, notes = failures.sift(read_set(path)), [], []
    if finding.model and finding.is_auto:
        kind = estimation.model.load(finding.model)[0]
        if others := sum(kind_of_model("auto", photo.sample.info.is_raw) != kind for photo in photos):
            notes.append(f"{path}: your {kind} model is not for {others} photos, which got the built-in one")
    for photo in photos:
        found = measure_and_decide(photo.sample, finding).estimate
        error = float(angular_error(found.illuminant, photo.light))
        scored.append(ScoredPhoto(path, photo.name, found, error))
        on_photo(scored[-1])
    scores = score([photo.angular_error for photo in scored]) if scored else None
    return Evaluation(path, tuple(scored), scores, tuple(failures.messages), tuple(notes))


def score(errors: ArrayLike) -> Scores:
    """The statistics of one or more angles.

    >>> score([1, 2, 3, 10])
    Scores(photos=4, mean=4.0, median=2.5, trimean=2.875, best25=1.0, worst25=10.0, maximum=10.0)
    """
    ordered = np.sort(np.asarray(errors, dtype=float))
    quarter = max(1, round(len(ordered) / 4))
    lower, median, upper = np.percentile(ordered, (25, 50, 75))
    trimean = (lower + 2 * median + upper) / 4
    figures = (
        ordered.mean(),
        median,
        trimean,
        ordered[:quarter].mean(),
        ordered[-quarter:].mean(),
        ordered[-1],
    )
    return Scores(len(ordered), *map(float, figures))
