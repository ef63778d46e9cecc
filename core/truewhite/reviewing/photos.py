"""One photo of a review."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from threading import Event

from truewhite.batch.jobs import Job
from truewhite.batch.provenance import light_digest
from truewhite.batch.result import Result
from truewhite.batch.shoots.rows import Row, facts_of, row_of
from truewhite.correction.correction import Correction
from truewhite.correction.decide import as_decided, decision_for
from truewhite.correction.small_copy import SmallCopy
from truewhite.errors import TruewhiteError
from truewhite.storage.decisions import Decision


@dataclass(eq=False)
class ReviewedPhoto:
    number: int
    name: str
    job: Job  # what `correct` would do with it, but for the decision
    result: Result | None = None  # of reading it; in a series, with its own light and no taste
    proposed: Correction | None = None  # what it gets with no decision
    proposal: Decision | None = None  # the decision that accepts that
    decision: Decision | None = None
    written: Result | None = None  # what became of its copy or sidecar
    time: float | None = None
    size: tuple[int, int] = (0, 0)
    thumbnail: SmallCopy | None = None
    group: int | None = None
    is_being_read: bool = False
    is_read: Event = field(default_factory=Event)

    @property
    def path(self) -> Path:
        return self.job.path

    def propose(self, correction: Correction) -> None:
        same_as = light_digest(self.job, correction.info)
        self.proposed, self.proposal = (
            correction,
            replace(decision_for(correction, "automatic"), same_as=same_as),
        )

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
            row |= {"width": self.size[0], "height": self.size[1], "group": self.group}
        if self.written and self.written.status in ("failed", "skipped"):
            row |= {"problem": self.written.status, "message": self.written.message}
        return row
