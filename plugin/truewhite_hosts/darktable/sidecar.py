"""IMG.EXT.xmp"""

from pathlib import Path

from truewhite.errors import TruewhiteError
from truewhite.files.description import described
from truewhite.illuminant.terms import Terms
from truewhite.results import Result
from truewhite_hosts import sidecars
from truewhite_hosts.darktable.recipe import (
    Workflow,
    chosen_white_balance,
    is_in_place,
    steps_for,
    with_defaults_marked,
)
from truewhite_hosts.darktable.steps import CALIBRATION, ORIENTATION, WHITE_BALANCE, Step, decoded
from truewhite_hosts.xmp import EMPTY, Fields, Packet

_HISTORY, _MARK = "darktable:history", "truewhite:WhiteBalance"


def write(result: Result, terms: Terms, overwrite: bool, workflow: Workflow) -> Result:
    def merge(existing: bytes | None) -> bytes | None:
        # A sidecar takes the place of the rating, keywords and author in the photo, so it starts with them.
        packet = Packet(existing or _description(result.path), "darktable", "truewhite")
        return bytes(packet) if _set_light(packet.fields, terms, overwrite, workflow) else None

    return sidecars.merged(result, result.path.with_name(f"{result.path.name}.xmp"), merge)


def _description(photo: Path) -> bytes:
    """With no sidecar of its own, darktable would also have looked at Lightroom's."""
    return described(photo, photo.with_suffix(".xmp")) or EMPTY


def _set_light(fields: Fields, terms: Terms, overwrite: bool, workflow: Workflow) -> bool:
    if fields.get("darktable:xmp_version") is None and not fields.items(_HISTORY):
        fields.set("darktable:xmp_version", 5)
        fields.set("darktable:auto_presets_applied", 0)  # so that darktable still adds its defaults
    if fields.get("darktable:xmp_version") not in ("4", "5"):
        raise TruewhiteError("it is from a darktable before 3.2, or from one that Truewhite does not know")
    items = fields.items(_HISTORY)
    end = min(_number(fields, "history_end", len(items)), len(items))
    named = [(item.get("darktable:operation"), item) for item in items[:end]]
    ours = [item for name, item in named if name in (WHITE_BALANCE, CALIBRATION)]
    history = with_defaults_marked(
        [_step(item) for name, item in named if name in (WHITE_BALANCE, CALIBRATION, ORIENTATION)]
    )
    present = chosen_white_balance(history, terms)
    is_ours = fields.get(_MARK) == sidecars.mark(present)
    if present and not is_ours and not overwrite:
        raise sidecars.SetByHand

    steps = steps_for(terms, workflow, history)
    if is_ours and is_in_place(steps, history):
        return False
    # Our earlier steps are the last of their modules, and the new ones take their places.
    earlier = [
        (step, item) for step, item in zip(history, ours, strict=True) if is_ours and not step.is_default
    ]
    places: list[Fields | None] = []
    for step in reversed(steps):
        alike = [
            pair
            for pair in earlier
            if (pair[0].operation, pair[0].instance) == (step.operation, step.instance)
        ]
        places.append(earlier.pop(earlier.index(alike[-1]))[1] if alike else None)
    for step, item in zip(steps, reversed(places), strict=True):
        _store(step, item or _new_item(fields, end))
        end += item is None
    fields.set("darktable:history_end", end)
    fields.set(_MARK, sidecars.mark(chosen_white_balance([*history, *steps], terms)))
    for kind in ("basic", "auto", "current"):  # darktable trusts them, and works them out if they are missing
        fields.remove(f"darktable:history_{kind}_hash")
    return True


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
        "multi_name": step.name,
        "multi_name_hand_edited": int(step.is_named_by_hand),
        "multi_priority": step.instance,
    }
    if step.blend:
        values |= {"blendop_version": step.blend_version, "blendop_params": step.blend.hex()}
    for name, value in values.items():
        item.set(f"darktable:{name}", value)


def _number(fields: Fields, name: str, default: int = 0) -> int:
    text = fields.get(f"darktable:{name}") or str(default)
    if not (text.isdecimal() and len(text) < 10):
        raise TruewhiteError("its history is damaged")
    return int(text)
