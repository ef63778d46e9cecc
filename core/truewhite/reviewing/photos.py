"""One photo of a review."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from truewhite.batch.jobs import Job
from truewhite.batch.provenance import light_digest
from truewhite.batch.result import Result
from truewhite.batch.shoots.rows import Row, facts_of, row_of
from truewhite.batch.viewing import View
from truewhite.correction.correction import Correction
from truewhite.correction.decide import as_decided, decide, decision_for
from truewhite.correction.options import NEUTRAL, AssignedLight
from truewhite.correction.small_copy import SmallCopy
from truewhite.correction.taste import adjust_to_taste
from truewhite.errors import TruewhiteError, one_line_errors
from truewhite.storage.decisions import Decision

FileState = tuple[int, ...] | None


def state_of(path: Path) -> FileState:
    """It changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


@dataclass(eq=False)
class ReviewedPhoto:
    number: int
    name: str
    job: Job  # what `correct` would do with it, but for the decision
    result: Result | None = None  # of reading it; in a series, with its own light and no taste
    is_left_out: bool = False  # that result was known without reading it
    is_being_read: bool = False
    file_state: FileState = None
    revision: int = 0  # counts the changes to its file
    time: float | None = None
    size: tuple[int, int] = (0, 0)
    thumbnail: SmallCopy | None = None
    group: int | None = None
    proposed: Correction | None = None  # what it gets with no decision
    proposal: Decision | None = None  # the decision that accepts that
    decision: Decision | None = None
    written: Result | None = None  # what became of its copy or sidecar

    @property
    def path(self) -> Path:
        return self.job.path

    def take(self, answer: View | Result, needs_taste: bool) -> None:
        """What a worker has read."""
        if isinstance(answer, Result):
            self.result = answer
            return
        self.result, self.size, self.thumbnail = answer.result, answer.size, answer.thumbnail
        assert self.result and self.result.correction
        found = self.result.correction
        self._propose(lambda: adjust_to_taste(found, self.job.taste if needs_taste else NEUTRAL))

    def share(self, light: AssignedLight) -> None:
        """The light of its series."""
        if proposed := self.proposed:
            self.job = replace(self.job, assigned=light)
            self._propose(lambda: decide(light, proposed.info, self.job.taste))

    def forget(self, file_state: FileState) -> None:
        self.result = self.proposed = self.proposal = self.written = self.group = None
        self.file_state, self.revision, self.is_being_read = file_state, self.revision + 1, False

    def _propose(self, find: Callable[[], Correction]) -> None:
        try:
            with one_line_errors():
                self.proposed = find()
                same_as = light_digest(self.job, self.proposed.info)
                self.proposal = replace(decision_for(self.proposed, "automatic"), same_as=same_as)
        except TruewhiteError as error:
            self.result = Result(self.path, "failed", message=str(error))
            self.proposed = self.proposal = None

    def corrected_by(self, decision: Decision) -> Correction:
        if not self.proposed:
            raise TruewhiteError(
                f"{self.name}: {self.result.message if self.result else 'it is not read yet'}"
            )
        return as_decided(decision, self.proposed.info)

    def as_shot(self) -> Decision:
        assert self.proposed
        return decision_for(self.proposed.scaled(0), "as-shot")

    def row(self) -> Row:
        row: Row = {"id": self.number, "name": self.name, "decision": self.decision and asdict(self.decision)}
        if not self.result:
            return row
        row |= row_of(replace(self.result, correction=self.proposed))
        if self.proposal:
            try:
                row |= facts_of(self.corrected_by(self.decision)) if self.decision else {}
            except TruewhiteError as error:
                row |= {"problem": "failed", "message": str(error), "decision": None}
            row |= {"proposal": asdict(self.proposal), "asShot": asdict(self.as_shot())}
            row |= {
                "width": self.size[0],
                "height": self.size[1],
                "group": self.group,
                "revision": self.revision,
            }
        if self.written and self.written.status in ("failed", "skipped"):
            message = (self.written.message or "").replace(
                "--overwrite", "“Also replace”"
            )  # the page's name for it
            row |= {"problem": self.written.status, "message": message}
        return row
