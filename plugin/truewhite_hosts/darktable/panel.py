"""What the panel does to one photo in the library: giving it a light, and taking that back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from truewhite.editors.darktable import recipe
from truewhite.editors.darktable.recipe import Workflow, drops_mixing, fingerprint, present
from truewhite.editors.darktable.sidecar import is_as_marked, mark_in
from truewhite.editors.darktable.steps import (
    CALIBRATION,
    WHITE_BALANCE,
    Adaptation,
    Illuminant,
    Step,
    calibration,
    for_four_colors,
    white_balance,
)
from truewhite.editors.darktable.style import PANEL_STYLE, PANEL_TAG, style
from truewhite.editors.white_balance import EditorWhiteBalance
from truewhite.errors import TruewhiteError
from truewhite_hosts.darktable.journal import Change, Journal
from truewhite_hosts.darktable.library import History, NotInLibrary, history_in

UNSURE_TAG = "truewhite|unsure"
_NOT_STORED = "darktable could not store the step: is its library locked by another program, or read-only?"


@dataclass(frozen=True)
class Photo:
    """An image in the library, as the script describes it. Duplicates share a path."""

    id: int
    path: Path
    sidecar: Path
    is_altered: bool
    tags: list[str]  # only those of ours


@dataclass(frozen=True)
class Panel:
    library: Path
    journal: Journal
    workflow: Workflow
    is_4_2: bool
    order: Callable[[str, int, str], None]  # has the script do something to an image, and waits for it

    def balance(self, photo: Photo, terms: EditorWhiteBalance, overwrite: bool, is_import: bool) -> str:
        """Give a photo its light. Returns `balanced`, or why not: `by_hand`, `undone` or `kept`."""
        history = self._saved_history(photo.id, photo.path)
        if is_import and (history.has_undone_steps or _is_balanced(photo, history, terms)):
            return "kept"
        steps = self._steps_for(terms, history.steps)
        if recipe.is_in_place(steps, history.steps):
            return "balanced"
        if not overwrite and (self._is_users(photo, history, terms) or drops_mixing(steps, history.steps)):
            return "by_hand"
        if not overwrite and history.has_undone_steps:  # darktable drops them when a step is added
            return "undone"

        now = self._apply(photo.id, photo.path, steps, history)
        is_new = history.length == 0
        before = [_stored(step, history.steps) or self._default(step, terms, is_new) for step in steps]
        after = [_stored(step, now.steps) or step for step in steps]
        change = Change(before, after, fingerprint(now.steps), now.last_edit, not is_new, photo.tags)
        self.journal.add(photo.id, photo.path, change)
        return "balanced"

    def take_back(self, number: int, path: Path, change: Change) -> str:
        """Put back what a photo had. Returns `taken_back`, or why not: `by_hand`, `undone` or `removed`."""
        try:
            history = self._saved_history(number, path)
        except NotInLibrary:
            return "removed"
        if fingerprint(history.steps) != change.fingerprint:
            return "by_hand"
        if history.has_undone_steps:
            return "undone"
        if not change.had_history and history.last_edit == change.last_edit:
            self.order("discard", number, "")
            if fingerprint(self._saved_history(number, path).steps) == change.fingerprint:
                raise TruewhiteError(_NOT_STORED)
        else:
            steps = [
                self._restored_gains(before, history.steps)
                if before.operation == WHITE_BALANCE
                else _restored_calibration(before, after, history.steps)
                for before, after in zip(change.before, change.after, strict=True)
            ]
            if steps := [step for step in steps if not recipe.is_in_place([step], history.steps)]:
                self._apply(number, path, steps, history)
        for tag in (PANEL_TAG, UNSURE_TAG):
            self.order("tag" if tag in change.tags else "untag", number, tag)
        return "taken_back"

    def _saved_history(self, number: int, path: Path) -> History:
        self.order("save", number, "")  # the darkroom holds back its latest edits
        return history_in(self.library, number, path)

    def _is_users(self, photo: Photo, history: History, terms: EditorWhiteBalance) -> bool:
        is_ours = fingerprint(history.steps) in self.journal.fingerprints(photo.id, photo.path) or (
            PANEL_TAG not in photo.tags and is_as_marked(mark_in(photo.sidecar), history.steps, terms)
        )
        if is_ours or recipe.has_lost_a_color(history.steps, terms):
            return False
        return _is_balanced(photo, history, terms)

    def _steps_for(self, terms: EditorWhiteBalance, history: Sequence[Step]) -> list[Step]:
        """The recipe's steps as a style for this very darktable: with one white balance, and no reset.

        A style that resets a module also resets that module's earlier steps in the history. So darktable's
        own step for the camera's reference is repeated, and without one the light goes into white balance.
        """
        gains = [step for step in history if step.operation == WHITE_BALANCE and step.parameters]
        reference = next((replace(step, is_enabled=True) for step in gains if step.is_reference), None)
        workflow = "any" if self.workflow == "modern" and gains and not reference else self.workflow
        steps = recipe.steps_for(terms, workflow, history)
        balances = [step for step in steps if step.operation == WHITE_BALANCE]
        chosen = balances[:1] if self.is_4_2 else balances[-1:]
        if reference and chosen and not chosen[0].parameters:
            chosen = [replace(reference, is_default=False)]
        return chosen + steps[len(balances) :]

    def _default(self, step: Step, terms: EditorWhiteBalance, is_new: bool) -> Step:
        """What darktable would have made of a module that has no step. It adds them only to a new photo."""
        is_raw, is_modern = terms.info.is_raw, self.workflow != "any"
        if step.operation == CALIBRATION:
            as_shot = calibration().with_adaptation(Adaptation(Illuminant.AS_SHOT))
            return replace(as_shot, is_enabled=is_raw and is_modern and is_new, is_default=True)
        if not is_raw:
            return step
        light = terms.as_shot if terms.as_shot and not is_modern else terms.daylight(True)
        gains = white_balance(light.multipliers())
        return replace(gains if self.is_4_2 else for_four_colors(gains), is_default=True)

    def _restored_gains(self, before: Step, history: Sequence[Step]) -> Step:
        """Where there was no step, a reset gives darktable's own values, which are better than our guess.

        But 4.2 has no reset, and in the legacy workflow a reset takes any color calibration to be adapting.
        """
        calibrates = any(step.operation == CALIBRATION and step.is_enabled for step in history)
        can_reset = not self.is_4_2 and (self.workflow == "modern" or not calibrates)
        return (
            Step(WHITE_BALANCE, 4, b"")
            if before.is_default and can_reset
            else replace(before, is_default=False)
        )

    def _apply(self, number: int, path: Path, steps: Sequence[Step], history: History) -> History:
        if any(step.instance for step in history.steps):
            # Among several instances, darktable takes any that is switched off, unless we insist on the name.
            steps = [
                replace(step, is_named_by_hand=bool(step.name)) if step.operation == CALIBRATION else step
                for step in steps
            ]
        self.order("apply", number, style(PANEL_STYLE, "", steps))
        now = history_in(self.library, number, path)
        if now == history:
            raise TruewhiteError(_NOT_STORED)
        return now


def _is_balanced(photo: Photo, history: History, terms: EditorWhiteBalance) -> bool:
    """Whether anyone has set its white balance. After a step of ours, even the camera's is a choice."""
    if recipe.is_set_by_hand(history.steps, terms):
        return True
    is_edited = photo.is_altered or any(not step.is_default for step in history.steps)  # not discarded
    return is_edited and (PANEL_TAG in photo.tags or mark_in(photo.sidecar) is not None)


def _stored(step: Step, history: Sequence[Step]) -> Step | None:
    """The present state of a step's module."""
    stored = present(history, step.operation).get(step.instance)
    return stored and replace(stored, is_default=False)


def _restored_calibration(before: Step, after: Step, history: Sequence[Step]) -> Step:
    """The step that puts an instance's light back, and keeps what else has been set in it since."""
    now = _stored(after, history) or after
    if before.is_default:  # by now darktable may have put its own default in front of our step
        before = next((step for step in history if step.is_default and step.operation == CALIBRATION), before)
    if (now.parameters, now.is_enabled) == (after.parameters, after.is_enabled):
        return replace(
            now, version=before.version, parameters=before.parameters, is_enabled=before.is_enabled
        )
    light = before.adaptation if before.adapts else Adaptation(cones=now.adaptation.cones)
    return replace(now.with_adaptation(light), is_enabled=before.adapts or now.mixes)
