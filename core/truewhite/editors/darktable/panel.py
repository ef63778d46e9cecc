"""What the panel does to one photo in the library: giving it a light, and taking that back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from truewhite.correction.correction import Correction
from truewhite.editors.darktable import recipe
from truewhite.editors.darktable.journal import Change, Journal
from truewhite.editors.darktable.library import History, NotInLibrary, history_in, library_in_use
from truewhite.editors.darktable.recipe import Workflow, drops_mixing, fingerprint
from truewhite.editors.darktable.sidecar import is_as_marked, mark_in
from truewhite.editors.darktable.steps import (
    CALIBRATION,
    LEVELS,
    WHITE_BALANCE,
    Adaptation,
    Illuminant,
    Step,
    calibration,
    for_four_colors,
    present,
    white_balance,
)
from truewhite.editors.darktable.style import PANEL_STYLE, PANEL_TAG, style
from truewhite.editors.white_balance import EditorWhiteBalance
from truewhite.errors import TruewhiteError

UNSURE_TAG = "truewhite|unsure"
_NOT_STORED = "darktable could not save the change: is its library locked by another program, or read-only?"


@dataclass(frozen=True)
class DarktablePhoto:
    """An image in darktable's library, as its Lua describes it. Duplicates share a path."""

    id: int
    path: Path
    sidecar: Path
    is_altered: bool
    tags: list[str]


class DarktablePanel:
    """One run of the panel in a running darktable. It reads histories, and has the Lua script change them.

    Args:
        library: The library file in darktable's settings.
        folder: darktable's folder of settings, where the runs are recorded.
        workflow: "any", "modern" or "modern-4.2", by the user's preference in darktable.
        is_4_2: Whether it is darktable 4.2.
        order: Has the script do something, and waits for it. It is called with `save`, `apply`, `discard`,
            `tag` or `untag`, with an image's number, and with the style or the tag if there is one.

    >>> Path("library.db").touch()
    >>> DarktablePanel(Path("library.db"), Path(), "modern", False, print).last_run()
    (0, [])
    """

    def __init__(
        self,
        library: Path,
        folder: Path,
        workflow: Workflow,
        is_4_2: bool,
        order: Callable[[str, int, str], None],
    ) -> None:
        self._library = library_in_use(library)
        self._journal = Journal(folder, self._library)
        self._workflow, self._is_4_2, self._order = workflow, is_4_2, order

    def balance(self, photo: DarktablePhoto, correction: Correction, overwrite: bool, is_import: bool) -> str:
        """Balance a photo, and return the outcome.

        It is `balanced`, or `no_cast` for a picture in which none was found. If the photo deserves a look,
        those become `unsure` and `unsure_no_cast`. A photo that is left is `by_hand`, `undone` or `kept`.
        """
        outcome = self._set_light(photo, EditorWhiteBalance.of(correction), overwrite, is_import)
        if outcome != "balanced":
            return outcome
        is_unsure = bool(correction.estimate.is_unsure or correction.estimate.note)
        if is_unsure != (UNSURE_TAG in photo.tags):
            self._order("tag" if is_unsure else "untag", photo.id, UNSURE_TAG)
        if _has_no_cast(correction):
            return "unsure_no_cast" if is_unsure else "no_cast"
        return "unsure" if is_unsure else outcome

    def last_run(self) -> tuple[float, list[int]]:
        """When the last run began, in seconds since 1970, and the numbers of the photos that it changed."""
        return self._journal.last_run()

    def take_back(self, run: float, number: int) -> str:
        """Undo a run for one photo. Returns `taken_back`, or why not: `by_hand`, `undone` or `removed`."""
        outcome = self._restore(number, *self._journal.change(run, number))
        (self._journal.remove if outcome == "taken_back" else self._journal.close_change)(run, number)
        return outcome

    def _set_light(
        self, photo: DarktablePhoto, balance: EditorWhiteBalance, overwrite: bool, is_import: bool
    ) -> str:
        history = self._saved_history(photo.id, photo.path)
        if is_import and (history.has_undone_steps or _is_balanced(photo, history, balance)):
            return "kept"
        steps = self._steps_for(balance, history.steps)
        if recipe.is_in_place(steps, history.steps):
            return "balanced"
        if not overwrite and (self._is_users(photo, history, balance) or drops_mixing(steps, history.steps)):
            return "by_hand"
        if not overwrite and history.has_undone_steps:  # darktable drops them when a step is added
            return "undone"

        now = self._apply(photo.id, photo.path, steps, history)
        is_new = history.length == 0
        before = [_stored(step, history.steps) or self._default(step, balance, is_new) for step in steps]
        after = [_stored(step, now.steps) or step for step in steps]
        tags = [tag for tag in (PANEL_TAG, UNSURE_TAG) if tag in photo.tags]
        change = Change(before, after, fingerprint(now.steps), now.last_edit, not is_new, tags)
        self._journal.add(photo.id, photo.path, change)
        return "balanced"

    def _restore(self, number: int, path: Path, change: Change) -> str:
        try:
            history = self._saved_history(number, path)
        except NotInLibrary:
            return "removed"
        if fingerprint(history.steps) != change.fingerprint:
            return "by_hand"
        if history.has_undone_steps:
            return "undone"
        if not change.had_history and history.last_edit == change.last_edit:
            self._order("discard", number, "")
            if fingerprint(self._saved_history(number, path).steps) == change.fingerprint:
                raise TruewhiteError(_NOT_STORED)
        else:
            steps = [
                self._restored(before, after, history.steps)
                for before, after in zip(change.before, change.after, strict=True)
            ]
            if steps := [step for step in steps if not recipe.is_in_place([step], history.steps)]:
                self._apply(number, path, steps, history)
        for tag in (PANEL_TAG, UNSURE_TAG):
            self._order("tag" if tag in change.tags else "untag", number, tag)
        return "taken_back"

    def _saved_history(self, number: int, path: Path) -> History:
        self._order("save", number, "")  # the darkroom holds back its latest edits
        return history_in(self._library, number, path)

    def _is_users(self, photo: DarktablePhoto, history: History, balance: EditorWhiteBalance) -> bool:
        is_ours = fingerprint(history.steps) in self._journal.fingerprints(photo.id, photo.path) or (
            PANEL_TAG not in photo.tags and is_as_marked(mark_in(photo.sidecar), history.steps, balance)
        )
        if is_ours or recipe.has_lost_a_color(history.steps, balance):
            return False
        return _is_balanced(photo, history, balance)

    def _steps_for(self, balance: EditorWhiteBalance, history: Sequence[Step]) -> list[Step]:
        """The recipe's steps as a style for this very darktable: with one white balance, and no reset.

        A style that resets a module also resets that module's earlier steps in the history. So darktable's
        own step for the camera's reference is repeated, and without one the light goes into white balance.
        """
        gains = [step for step in history if step.operation == WHITE_BALANCE and step.parameters]
        reference = next((replace(step, is_enabled=True) for step in gains if step.is_reference), None)
        workflow = "any" if self._workflow == "modern" and gains and not reference else self._workflow
        steps = recipe.steps_for(balance, workflow, history)
        balances = [step for step in steps if step.operation == WHITE_BALANCE]
        chosen = balances[:1] if self._is_4_2 else balances[-1:]
        if reference and chosen and not chosen[0].parameters:
            chosen = [replace(reference, is_default=False)]
        return chosen + steps[len(balances) :]

    def _default(self, step: Step, balance: EditorWhiteBalance, is_new: bool) -> Step:
        """What darktable would have made of a module that has no step. It adds them only to a new photo."""
        is_raw, is_modern = balance.info.is_raw, self._workflow != "any"
        if step.operation == CALIBRATION:
            as_shot = calibration().with_adaptation(Adaptation(Illuminant.AS_SHOT))
            return replace(as_shot, is_enabled=is_raw and is_modern and is_new, is_default=True)
        if step.operation == LEVELS:
            return replace(step, is_enabled=False)
        if not is_raw:
            return step
        light = balance.as_shot if balance.as_shot and not is_modern else balance.daylight(untuned=True)
        gains = white_balance(light.multipliers())
        return replace(gains if self._is_4_2 else for_four_colors(gains), is_default=True)

    def _restored(self, before: Step, after: Step, history: Sequence[Step]) -> Step:
        if before.operation == WHITE_BALANCE:
            return self._restored_gains(before, history)
        return before if before.operation == LEVELS else _restored_calibration(before, after, history)

    def _restored_gains(self, before: Step, history: Sequence[Step]) -> Step:
        """Where there was no step, a reset gives darktable's own values, which are better than our guess.

        But 4.2 has no reset, and in the legacy workflow a reset takes any color calibration to be adapting.
        """
        calibrates = any(step.operation == CALIBRATION and step.is_enabled for step in history)
        can_reset = not self._is_4_2 and (self._workflow == "modern" or not calibrates)
        return (
            Step(WHITE_BALANCE, 4, b"")
            if before.is_default and can_reset
            else replace(before, is_default=False)
        )

    def _apply(self, number: int, path: Path, steps: Sequence[Step], history: History) -> History:
        if any(step.instance for step in history.steps if step.operation == CALIBRATION):
            # Among several instances, darktable takes any that is switched off, unless we insist on the name.
            steps = [
                replace(step, is_named_by_hand=bool(step.name)) if step.operation == CALIBRATION else step
                for step in steps
            ]
        self._order("apply", number, style(PANEL_STYLE, "", steps))
        now = history_in(self._library, number, path)
        if now == history:
            raise TruewhiteError(_NOT_STORED)
        return now


def _has_no_cast(correction: Correction) -> bool:
    """Whether the model left a picture as it is by its own choice, which `assume_cast` would overrule."""
    found = correction.estimate
    is_own_choice = found.method == "auto" and not found.applied
    return is_own_choice and correction.does_nothing and not correction.info.is_raw


def _is_balanced(photo: DarktablePhoto, history: History, balance: EditorWhiteBalance) -> bool:
    """Whether anyone has set its white balance. After a step of ours, even the camera's is a choice."""
    if recipe.is_set_by_hand(history.steps, balance):
        return True
    has_steps = any(not step.is_default for step in history.steps if step.operation != LEVELS)
    is_edited = photo.is_altered or has_steps  # not discarded
    return is_edited and (PANEL_TAG in photo.tags or mark_in(photo.sidecar) is not None)


def _stored(step: Step, history: Sequence[Step]) -> Step | None:
    """The present state of a step's module."""
    stored = present(history, step.operation).get(step.instance)
    return stored and replace(stored, is_default=False)


def _restored_calibration(before: Step, after: Step, history: Sequence[Step]) -> Step:
    """The step that puts an instance's white balance back, and keeps what else has been set in it since."""
    now = _stored(after, history) or after
    if before.is_default:  # by now darktable may have put its own default in front of our step
        before = next((step for step in history if step.is_default and step.operation == CALIBRATION), before)
    is_unchanged = (now.parameters, now.is_enabled) == (after.parameters, after.is_enabled)
    now = now.with_ours_of(before)
    if is_unchanged:
        return replace(
            now, version=before.version, parameters=before.parameters, is_enabled=before.is_enabled
        )
    light = before.adaptation if before.adapts else Adaptation(cones=now.adaptation.cones)
    return replace(now.with_adaptation(light), is_enabled=before.adapts or now.mixes)
