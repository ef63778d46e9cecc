"""Turning what the user does into decisions, and keeping the shoot and the files of decisions alike."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace

from truewhite.batch.shoots.decisions import Change, Decisions, central_file, save_decisions
from truewhite.batch.shoots.rows import Row
from truewhite.correction.decide import convert_correction, decision_for, measure_and_decide
from truewhite.correction.shrinking import as_photo
from truewhite.correction.small_copy import SmallCopy
from truewhite.errors import TruewhiteError
from truewhite.estimation.options import Finding
from truewhite.reviewing.photos import FileState, ReviewedPhoto, state_of
from truewhite.reviewing.reading import Reading
from truewhite.reviewing.shoot import Shoot
from truewhite.storage.decisions import NAME, SLIDERS, Decision
from truewhite.storage.settings import locked

Choose = Callable[[ReviewedPhoto], Decision | None]
"""The new decision for a photo that has been read."""


def accepting(photo: ReviewedPhoto) -> Decision | None:
    return photo.decision or photo.proposal


def pasting(source: ReviewedPhoto, decision: Decision) -> Choose:
    """The others get the same light. But "as shot" leaves each as it was shot."""
    correction = replace(source.corrected_by(decision), light_map=None)  # a map fits only its own photo

    def choose(photo: ReviewedPhoto) -> Decision:
        assert photo.proposed
        if photo is source:
            return decision
        if decision.choice == "as-shot" and correction.does_nothing:
            return photo.as_shot()
        return decision_for(convert_correction(correction, photo.proposed.info), "pasted")

    return choose


def from_greys(copy: SmallCopy, points: Sequence[Sequence[float]], size: float) -> Decision:
    """From a square around one point, or around one under each light.

    A point is shares of the picture's width and height, and `size` a share of its longer side.
    """
    height, width, _ = copy.shape
    side = min(max(3, round(size * max(width, height))), width, height)

    def start(at: float, length: int) -> int:
        return min(max(round(at * length - side / 2), 0), length - side)

    first, *others = ((start(x, width), start(y, height), side, side) for x, y in points)
    try:
        finding = Finding(grey=first, second_grey=next(iter(others), None))
        return decision_for(measure_and_decide(as_photo(copy), finding), "grey")
    except TruewhiteError:
        spot = "one of those spots" if others else "that spot"
        raise TruewhiteError(
            f"{spot} is blown out, too dark or too vivid; choose something mid-grey"
        ) from None


def as_faded(copy: SmallCopy) -> Decision:
    correction = measure_and_decide(as_photo(copy), Finding(faded=True))
    if not correction.restoration:
        raise TruewhiteError(correction.estimate.note)
    return decision_for(correction, "faded")


def adjusting(steps: Mapping[str, float]) -> Choose:
    """Sliders move by steps from wherever they are, so a move never undoes what came just before it."""

    def choose(photo: ReviewedPhoto) -> Decision:
        fields = asdict(photo.decision or photo.proposal or photo.as_shot())
        for name, (low, high) in SLIDERS.items():
            fields[name] = min(max(round(fields[name] + steps.get(name, 0), 2), low), high)
        return Decision(**fields)

    return choose


class Decider:
    def __init__(self, shoot: Shoot, reading: Reading) -> None:
        self._shoot, self._reading = shoot, reading
        folders = {photo.path.parent for photo in shoot.photos}
        self._files = [central_file(), *(folder / NAME for folder in folders)]
        self._seen: list[FileState] = []
        # The files that hold these photos' decisions.
        self.places = {central_file() for folder in folders if not os.access(folder, os.W_OK)}
        self.refresh()

    def refresh(self, photos: Sequence[ReviewedPhoto] = ()) -> list[ReviewedPhoto]:
        """Take in what other reviews have saved. Returns those of `photos` whose own files have changed."""
        changed = self._reading.read_changed_again(photos)
        with self._shoot.lock:
            states = list(map(state_of, self._files))
            stored, doubtful = Decisions(), changed if states == self._seen else self._shoot.photos
            found = {photo: stored.of(photo.path) for photo in doubtful}
            self._seen = states
            self.places |= stored.places
            self._show({photo: decision for photo, decision in found.items() if decision != photo.decision})
        return changed

    def decide(self, photos: Sequence[ReviewedPhoto], choose: Choose) -> Row:
        """Returns what changed, for undoing, and why any photo was left out."""
        self._reading.wait_for(photos)
        with self._turn(photos) as notes:
            chosen = {}
            for photo in (photo for photo in photos if photo.proposal):
                try:
                    chosen[photo] = _checked(choose(photo), photo)
                except TruewhiteError as error:
                    notes.append(f"{photo.name}: {error}")
            return {"changes": self._save(chosen), "notes": notes}

    def restore(self, changes: Mapping[ReviewedPhoto, tuple[Decision | None, Decision | None]]) -> Row:
        """From the first decision of each pair to the second, unless another tab has changed it since."""
        self._reading.wait_for(list(changes))
        with self._turn(list(changes)) as notes:
            pairs = {photo: pair for photo, pair in changes.items() if photo.proposal}
            chosen = {photo: new for photo, (old, new) in pairs.items() if photo.decision == old}
            notes += [
                f"{photo.name} was changed elsewhere, so it stays" for photo in pairs if photo not in chosen
            ]
            return {"changes": self._save(chosen), "notes": notes}

    @contextmanager
    def _turn(self, photos: Sequence[ReviewedPhoto]) -> Iterator[list[str]]:
        """No other review saves meanwhile, so what we save need not be read back. It gives notes."""
        with self._shoot.lock, locked(central_file()):
            yield [
                f"Not saved: the file of {each.name} has changed, so look at it again"
                for each in self.refresh(photos)
            ]
            self._seen = list(map(state_of, self._files))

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
        if decisions:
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
