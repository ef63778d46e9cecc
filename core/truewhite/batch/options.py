"""What a user can choose for the photos of a batch together."""

from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path

from truewhite.checks import as_flag, as_path, check_choice
from truewhite.correction.correction import Correction
from truewhite.errors import UsageError

SERIES = ("auto", "lock", "smooth")


@dataclass(frozen=True)
class Shoot:
    """Where the photos' light comes from if not from each alone, and the report on them."""

    series: str | None = None
    reference: Path | Correction | None = None
    table: Path | None = None  # from `truewhite estimate --csv`
    report: Path | None = None
    decisions: bool = True  # whether those from a review are used

    def __post_init__(self) -> None:
        vars(self)["decisions"] = as_flag("decisions", self.decisions)
        if self.series is not None:
            check_choice("series", self.series, SERIES)
        for name in ("reference", "table", "report"):
            value = getattr(self, name)
            if value is not None and not (name == "reference" and isinstance(value, Correction)):
                vars(self)[name] = as_path(name, value)
        if sum(choice is not None for choice in (self.series, self.reference, self.table)) > 1:
            raise UsageError("give only one of a series, a reference photo and a table")
        if isinstance(self.reference, Correction) and self.reference.restoration:
            raise UsageError("a reference shares a light, and a faded print's correction has none; use apply")


@dataclass(frozen=True)
class Resources:
    jobs: int | None = None  # the cores to use
    memory: float | None = None  # GB
    scheduler: str | None = None  # of a Dask cluster

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, Integral) and self.jobs >= 0):
            raise UsageError("jobs must be a whole number of cores")
        if self.memory is not None and not (isinstance(self.memory, Real) and 0 <= float(self.memory) <= 1e6):
            raise UsageError("memory must be a number of GB")
        if not isinstance(self.scheduler, str | None):
            raise UsageError("scheduler must be an address, such as tcp://HOST:8786")
        if self.scheduler is not None and (self.jobs or self.memory):
            raise UsageError("a cluster's workers set their own cores and memory; leave out jobs and memory")
