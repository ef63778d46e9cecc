"""A batch from its paths to its results. Modules are imported as the options call for them."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

from truewhite.batch.jobs import Job
from truewhite.batch.planning import plan_corrections, plan_estimates
from truewhite.batch.workers.running import Resources, run
from truewhite.errors import UsageError
from truewhite.results import Result
from truewhite.settings import Settings, Shoot
from truewhite.storage.cameras import cameras_for

Progress = Callable[[Iterable[Result], int], Iterable[Result]]
"""Passes on so many results, showing how far they are."""


@dataclass(frozen=True)
class Session:
    settings: Settings
    shoot: Shoot
    resources: Resources
    progress: Progress

    @classmethod
    def of(cls, options: Mapping[str, Any], progress: Progress = lambda results, total: results) -> Self:
        """From a user's options by name: those of `Settings`, `Shoot` and `Resources`."""
        rest = dict(options)
        shoot = Shoot(**{field.name: rest.pop(field.name, None) for field in fields(Shoot)})
        resources = Resources(**{field.name: rest.pop(field.name, None) for field in fields(Resources)})
        return cls(Settings(**rest), shoot, resources, progress)

    def for_one_photo(self, path: Path | None) -> Settings:
        """For a file, or with no path an array, that is handled in this process."""
        if replace(self.shoot, reference=None) != Shoot():
            raise UsageError(
                "a series, a table and a report need a batch: give an output, or use estimate_files"
            )
        if self.shoot.reference is None:
            return self.settings
        from truewhite.batch.shoots.reference import light_of_reference, measure_reference

        reference = measure_reference(Path(self.shoot.reference), self.settings, self.survey)
        return replace(self.settings, given=light_of_reference(reference, path))

    def plan(
        self, paths: Sequence[Path], output: Path | None = None, overwrite: bool = False
    ) -> list[Job | Result]:
        """Without an output, the photos are only estimated. A series has them all read here already."""
        if output is None:
            return plan_estimates(paths, self.settings, self.prepare)
        return plan_corrections(paths, output, self.settings, overwrite, self.prepare)

    def run(self, plan: Sequence[Job | Result]) -> Generator[Result, None, None]:
        if self.shoot.report is None:
            yield from run(plan, self.resources)
            return
        from truewhite.batch.shoots.report import write_report

        seen = []
        with closing(run(plan, self.resources)) as results:
            for result in results:
                seen.append(result)
                yield replace(result, previews=None)
        write_report(seen, Path(self.shoot.report))

    def survey(self, paths: Sequence[Path], settings: Settings) -> list[Result]:
        """Each photo's own light and its capture."""
        with closing(
            run([Job(path, settings, with_capture=True) for path in paths], self.resources)
        ) as results:
            return list(self.progress(results, len(paths)))

    def prepare(self, jobs: list[Job]) -> Sequence[Job | Result]:
        """Settle the lights that the photos share."""
        cameras_for(self.settings)  # if it is damaged, say so once and not for each photo
        shoot = self.shoot
        if shoot.report is not None:
            from truewhite.batch.shoots.report import check_report

            check_report(Path(shoot.report), len(jobs))
            jobs = [replace(job, with_previews=True) for job in jobs]
        if shoot.table is not None:
            from truewhite.batch.shoots.table import from_table

            return from_table(jobs, Path(shoot.table))
        if shoot.reference is not None:
            from truewhite.batch.shoots.reference import from_reference

            return from_reference(
                jobs, Path(shoot.reference), self.settings, self.survey, shoot.reference_method
            )
        if shoot.series is not None:
            from truewhite.batch.shoots.series import as_series

            return as_series(jobs, self.survey([job.path for job in jobs], self.settings), shoot.series)
        return jobs
