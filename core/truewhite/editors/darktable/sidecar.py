"""darktable's sidecar, IMG.EXT.xmp."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from truewhite.batch.result import Result
from truewhite.editors import ownership, sidecars
from truewhite.editors.darktable.recipe import (
    chosen_white_balance,
    drops_mixing,
    fingerprint,
    has_lost_a_color,
    is_in_place,
    is_set_by_hand,
    is_switched_off,
    steps_for,
    with_defaults_marked,
)
from truewhite.editors.darktable.steps import MODULES, ORIENTATION, Step, decoded
from truewhite.editors.darktable.style import PANEL_TAG
from truewhite.editors.white_balance import EditorWhiteBalance
from truewhite.editors.xmp_packet import EMPTY, Fields, Packet
from truewhite.errors import TruewhiteError
from truewhite.formats.metadata.description import described

_HISTORY, _MARK, _METHOD = "darktable:history", "truewhite:WhiteBalance", "truewhite:Method"


class Writer(sidecars.SidecarWriter):
    def write(self, result: Result, balance: EditorWhiteBalance) -> Result:
        def merge(existing: bytes | None) -> bytes | None:
            # darktable reads the rating, keywords and author from its sidecar alone once there is one, so a
            # new sidecar starts with those of the photo and of Lightroom's sidecar.
            packet = Packet(existing or described(result.path) or EMPTY, "darktable", "truewhite")
            if existing:
                ownership.check_full_name(result.path, packet.fields)
            had_panel = PANEL_TAG.encode() in (existing or b"")
            is_changed = _set_light(packet.fields, balance, self, result, had_panel)
            return bytes(packet) if is_changed else None

        return sidecars.merge_into(result.path.with_name(f"{result.path.name}.xmp"), result, merge)


def mark_in(sidecar: Path) -> str | None:
    """What we last wrote into a sidecar, if it can be read. darktable keeps this when it rewrites one."""
    with suppress(OSError, TruewhiteError):
        return Packet(sidecars.read(sidecar) or EMPTY, "truewhite").fields.get(_MARK)
    return None


def is_as_marked(mark: str | None, history: Sequence[Step], balance: EditorWhiteBalance) -> bool:
    """Whether the white balance is still the one that we wrote. Marks from 0.4.0 hold only the light."""
    if mark == sidecars.mark(chosen_white_balance(history, balance)):
        return not is_switched_off(history, balance)
    return mark == sidecars.mark(fingerprint(history))


def _set_light(
    fields: Fields, balance: EditorWhiteBalance, writer: Writer, result: Result, had_panel: bool
) -> bool:
    if fields.get("darktable:xmp_version") is None and not fields.items(_HISTORY):
        fields.set("darktable:xmp_version", 5)
        fields.set("darktable:auto_presets_applied", 0)  # so that darktable still adds its defaults
    if fields.get("darktable:xmp_version") not in ("4", "5"):
        raise TruewhiteError("it is from a darktable before 3.2, or from one that Truewhite does not know")
    items = fields.items(_HISTORY)
    end = min(_number(fields, "history_end", len(items)), len(items))
    named = [(item.get("darktable:operation"), item) for item in items[:end]]
    ours = [item for name, item in named if name in MODULES]
    history = with_defaults_marked([_step(item) for name, item in named if name in (*MODULES, ORIENTATION)])
    is_ours = is_as_marked(mark := fields.get(_MARK), history, balance)
    # A step of ours that was reset or undone leaves the camera's white balance, which is then a choice too.
    was_balanced = bool(items) and (had_panel or mark is not None)
    is_users = not is_ours and (was_balanced or is_set_by_hand(history, balance))
    steps = steps_for(balance, writer.workflow, history)
    if not writer.overwrite and (
        (is_users and not has_lost_a_color(history, balance)) or drops_mixing(steps, history)
    ):
        raise sidecars.SetByHand
    if is_ours and is_in_place(steps, history):
        return False
    fields.set(_METHOD, writer.method_to_store(fields.get(_METHOD) if is_ours else None, result))
    places = _places_of(steps, history) if is_ours else None
    for index, step in enumerate(steps):
        _store(step, ours[places[index]] if places else _new_item(fields, end))
        end += not places
    fields.set("darktable:history_end", end)
    fields.set(_MARK, sidecars.mark(fingerprint([*history, *steps])))
    for kind in ("basic", "auto", "current"):  # darktable trusts them, and works them out if they are missing
        fields.remove(f"darktable:history_{kind}_hash")
    return True


def _places_of(steps: Sequence[Step], history: Sequence[Step]) -> list[int] | None:
    """Where in the history our earlier steps are, if each of the new ones has one to replace.

    They are the last of their modules. Four colours take two steps, which then differ only in version.
    """
    places: list[int] = []
    for step in reversed(steps):
        alike = [
            index
            for index, old in enumerate(history)
            if (old.operation, old.instance) == (step.operation, step.instance) and not old.is_default
        ]
        free = [index for index in alike if index not in places]
        if not free or history[free[-1]].parameters[:12] != history[alike[-1]].parameters[:12]:
            return None
        places.insert(0, free[-1])
    return places


def _new_item(fields: Fields, end: int) -> Fields:
    """Steps that the user has undone move up, with their masks, and stay undone."""
    numbered = [(item, "num") for item in fields.items(_HISTORY)]
    for item, name in numbered + [(mask, "mask_num") for mask in fields.items("darktable:masks_history")]:
        if (number := _number(item, name)) >= end:
            item.set(f"darktable:{name}", number + 1)
    item = fields.insert(_HISTORY, end)
    item.set("darktable:num", end)
    return item


def _step(item: Fields) -> Step:
    def text(name: str) -> str:
        return item.get(f"darktable:{name}") or ""

    return Step(
        text("operation"),
        _number(item, "modversion"),
        decoded(text("params")),
        _number(item, "enabled") == 1,
        _number(item, "multi_priority"),
        text("multi_name"),
        _number(item, "multi_name_hand_edited") == 1,
        decoded(text("blendop_params")),
        _number(item, "blendop_version"),
    )


def _store(step: Step, item: Fields) -> None:
    values = {
        "operation": step.operation,
        "enabled": int(step.is_enabled),
        "modversion": step.version,
        "params": step.parameters.hex(),
        # In this order: darktable 4.2 takes both for the name, and keeps the last.
        "multi_name_hand_edited": int(step.is_named_by_hand),
        "multi_name": step.name,
        "multi_priority": step.instance,
    }
    if step.blend:
        values |= {"blendop_version": step.blend_version, "blendop_params": step.blend.hex()}
    else:  # the step that it replaces may have had our mask
        item.remove("darktable:blendop_version")
        item.remove("darktable:blendop_params")
    for name, value in values.items():
        item.set(f"darktable:{name}", value)


def _number(fields: Fields, name: str, default: int = 0) -> int:
    text = fields.get(f"darktable:{name}") or str(default)
    if not (text.isdecimal() and len(text) < 10):
        raise TruewhiteError("its history is damaged")
    return int(text)
