"""A batch from its options and paths to its results."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from truewhite.batch import shoots
from truewhite.batch.inputs import InputFile
from truewhite.batch.jobs import Job
from truewhite.batch.options import Resources, Shoot
from truewhite.batch.planning import plan_corrections
from truewhite.batch.result import Result
from truewhite.batch.workers.running import run
from truewhite.checks import as_callback, from_options
from truewhite.correction.correction import Correction
from truewhite.correction.options import Rendering, Taste
from truewhite.errors import UsageError
from truewhite.estimation.options import Finding
from truewhite.storage.decisions import Decision

Plan = Sequence[Job | Result]
"""For each file, the job to run, or its result if that is known already."""
Results = Generator[Result]


@dataclass(frozen=True)
class Batch:
    finding: Finding
    taste: Taste
    rendering: Rendering
    shoot: Shoot
    resources: Resources
    on_result: Callable[[Result], object]
    on_progress: Callable[[int, int], object]

    def __post_init__(self) -> None:
        shoot = self.shoot
        if (self.finding.mixed_light or self.finding.faded) and (
            shoot.series or shoot.reference or shoot.table
        ):
            what = "a faded print's curves" if self.finding.faded else "two lights"
            raise UsageError(f"{what} differ in each photo; leave out the series, reference or table")
        if self.finding.faded and self.rendering.look == "camera":
            raise UsageError("a faded print's curves set its tones; leave out the camera's look")

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """From the keywords of a public call."""
        return cls(
            from_options(Finding, options),
            from_options(Taste, options),
            from_options(Rendering, options),
            from_options(Shoot, options),
            from_options(Resources, options),
            as_callback("on_result", options.get("on_result")),
            as_callback("on_progress", options.get("on_progress")),
        )

    def job(self, path: Path, **fields: Any) -> Job:
        return Job(path, self.finding, self.taste, self.rendering, **fields)

    def reference_for_one_photo(self) -> Correction | None:
        """A single photo can have a reference, but none of a shoot's other options."""
        if replace(self.shoot, reference=None, decisions=True) != Shoot():
            raise UsageError(
                "a series, a table and a report need a batch: give an output, or use estimate_files"
            )
        if self.shoot.reference is None:
            return None
        return shoots.reference.measure_reference(self.shoot.reference, self.finding, self.survey)

    def decision_on(self, photo: Path | None) -> Decision | None:
        return shoots.decisions.Decisions().of(photo) if photo and self.shoot.decisions else None

    def plan_estimates(
        self, photos: Sequence[InputFile], others: Sequence[Result], with_camera: bool
    ) -> Plan:
        """For what `find_photos` found."""
        return [*others, *self.prepare([self.job(photo.path, with_camera=with_camera) for photo in photos])]

    def plan_corrections(self, paths: Sequence[Path], output: Path, overwrite: bool) -> Plan:
        return plan_corrections(paths, output, self.job(Path(), overwrite=overwrite), self.prepare)

    def prepare(self, jobs: list[Job]) -> Plan:
        """Add what the report needs, the lights that the photos share, and the user's decisions."""
        plan = self.share_light(self.for_report(jobs))
        return shoots.decisions.with_decisions(plan) if self.shoot.decisions else plan

    def for_report(self, jobs: Sequence[Job]) -> list[Job]:
        if not self.shoot.report:
            return list(jobs)
        shoots.report.check_report(self.shoot.report, len(jobs))
        side = shoots.report.preview_side(len(jobs))
        return [replace(job, preview_side=side, with_camera=True) for job in jobs]

    def share_light(self, jobs: list[Job]) -> Plan:
        """A series reads all photos. Decisions have no say, so that one never moves its neighbours."""
        self.finding.camera_offsets()  # if their file is damaged, say so once and not for each photo
        shoot = self.shoot
        if shoot.table:
            return shoots.table.from_table(jobs, shoot.table)
        if shoot.reference:
            measured = shoots.reference.measure_reference(shoot.reference, self.finding, self.survey)
            return shoots.reference.from_reference(jobs, measured, self.survey)
        if shoot.series:
            paths = [job.path for job in jobs]
            surveyed = self.survey(paths, self.finding, with_signature=shoot.series == "auto")
            return shoots.series.as_series(jobs, surveyed, shoot.series, self.taste)
        return jobs

    def survey(self, paths: Sequence[Path], finding: Finding, with_signature: bool = False) -> list[Result]:
        """Each photo's own light, with its camera and time."""
        jobs = [Job(path, finding, with_camera=True, with_signature=with_signature) for path in paths]
        return list(self._counted(jobs))

    def run(self, plan: Plan, finish: Callable[[Result], Result] = lambda result: result) -> list[Result]:
        """`finish` may do more with each result in this process, such as writing its sidecar."""
        results, for_report = [], []
        with closing(self._counted(plan)) as counted:
            for result in counted:
                if self.shoot.report:
                    for_report.append(result)
                    result = replace(result, previews=None)
                results.append(finish(result))
                self.on_result(results[-1])
        if self.shoot.report and plan:
            shoots.report.write_report(for_report, self.shoot.report)
        return results

    def _counted(self, plan: Plan) -> Results:
        self.on_progress(0, len(plan))
        with closing(run(plan, self.resources)) as results:
            for done, result in enumerate(results, start=1):
                yield result
                self.on_progress(done, len(plan))
