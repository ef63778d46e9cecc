"""Turning what the user does into decisions, and keeping the shoot and the files of decisions alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from truewhite.batch.shoots.decisions import Change, Decisions, central_file, save_decisions
from truewhite.batch.shoots.rows import Row
from truewhite.correction.decide import convert_correction, decision_for, measure_and_decide
from truewhite.correction.shrinking import as_photo
from truewhite.correction.small_copy import SmallCopy
from truewhite.errors import TruewhiteError
from truewhite.estimation.options import Finding
from truewhite.reviewing.photos import ReviewedPhoto
from truewhite.reviewing.shoot import Shoot
from truewhite.storage.decisions import NAME, Decision
from truewhite.storage.settings import locked

Choose = Callable[[ReviewedPhoto], Decision | None]
"""The new decision for a photo that has been read."""


def accepting(photo: ReviewedPhoto) -> Decision | None:
    return photo.decision or photo.proposal


def pasting(source: ReviewedPhoto, decision: Decision) -> Choose:
    """The others get the same light. But "as shot" leaves each as it was shot."""
    correction = source.corrected_by(decision)

    def choose(photo: ReviewedPhoto) -> Decision:
        assert photo.proposed
        if photo is source:
            return decision
        if decision.choice == "as-shot" and correction.does_nothing:
            return photo.as_shot()
        return decision_for(convert_correction(correction, photo.proposed.info), "pasted")

    return choose


def from_grey(copy: SmallCopy, x: float, y: float, size: float) -> Decision:
    """From a square around a point. The three are shares of the picture's width, height and longer side."""
    height, width, _ = copy.shape
    side = min(max(3, round(size * max(width, height))), width, height)
    left, top = (
        min(max(round(at * length - side / 2), 0), length - side) for at, length in ((x, width), (y, height))
    )
    try:
        return decision_for(measure_and_decide(as_photo(copy), Finding(grey=(left, top, side, side))), "grey")
    except TruewhiteError:
        raise TruewhiteError(
            "that spot is blown out, too dark or too vivid; choose something mid-grey"
        ) from None


class Decider:
    def __init__(self, shoot: Shoot) -> None:
        self._shoot = shoot
        self._files = [central_file(), *{photo.path.parent / NAME for photo in shoot.photos}]
        self._seen: list[tuple[int, ...] | None] = []
        self.places: set[Path] = set()  # the files that hold these photos' decisions
        self.refresh()

    def refresh(self) -> None:
        """Another review may have saved decisions on the same photos."""
        with self._shoot.lock:
            if (states := list(map(_state_of, self._files))) == self._seen:
                return
            stored = Decisions()
            found = {photo: stored.of(photo.path) for photo in self._shoot.photos}
            self._seen = states
            self.places |= stored.places
            self._show({photo: decision for photo, decision in found.items() if decision != photo.decision})

    def decide(self, photos: Sequence[ReviewedPhoto], choose: Choose) -> Row:
        """Returns what changed, for undoing, and why any photo was left out."""
        self._shoot.read_first(photos)
        for photo in photos:
            photo.is_read.wait()
        with self._turn():
            chosen, notes = {}, []
            for photo in (photo for photo in photos if photo.proposal):
                try:
                    chosen[photo] = _checked(choose(photo), photo)
                except TruewhiteError as error:
                    notes.append(f"{photo.name}: {error}")
            return {"changes": self._save(chosen), "notes": notes}

    def restore(self, changes: Mapping[ReviewedPhoto, tuple[Decision | None, Decision | None]]) -> Row:
        """From the first decision of each pair to the second, unless another tab has changed it since."""
        with self._turn():
            chosen = {photo: new for photo, (old, new) in changes.items() if photo.decision == old}
            notes = [
                f"{photo.name} was changed elsewhere, so it stays" for photo in changes if photo not in chosen
            ]
            return {"changes": self._save(chosen), "notes": notes}

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """No other review saves meanwhile, so what we save need not be read back."""
        with self._shoot.lock, locked(central_file()):
            self.refresh()
            yield
            self._seen = list(map(_state_of, self._files))

    def _save(self, chosen: Mapping[ReviewedPhoto, Decision | None]) -> list[Row]:
        changed = {photo: new for photo, new in chosen.items() if new != photo.decision}
        changes = [
            {
                "id": photo.number,
                "before": photo.decision and asdict(photo.decision),
                "after": new and asdict(new),
            }
            for photo, new in changed.items()
        ]
        if changed:
            times = (photo.proposed.info.time if photo.proposed else None for photo in changed)
            saving = [
                Change(photo.path, time, changed[photo]) for photo, time in zip(changed, times, strict=True)
            ]
            self.places.update(save_decisions(saving))
            self._show(changed)
        return changes

    def _show(self, decisions: Mapping[ReviewedPhoto, Decision | None]) -> None:
        for photo, decision in decisions.items():
            photo.decision, photo.written = decision, None
        self._shoot.publish(decisions)


def _checked(decision: Decision | None, photo: ReviewedPhoto) -> Decision | None:
    """It raises for a decision that cannot be applied, and notes whether it changes the picture."""
    if decision is None or decision == photo.decision:
        return decision
    photo.corrected_by(decision)
    assert photo.proposal
    return replace(
        decision, same_as=photo.proposal.same_as if decision.numbers == photo.proposal.numbers else None
    )


def _state_of(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
