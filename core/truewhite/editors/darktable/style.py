"""Styles: history steps that darktable adds to any photo."""

from collections.abc import Sequence
from xml.sax.saxutils import escape

from truewhite.editors.darktable.steps import WHITE_BALANCE, Step

PANEL_STYLE = "Auto Color Constancy (Truewhite)"
PANEL_TAG = (
    f"darktable|style|{PANEL_STYLE}"  # darktable gives it to the photos, until their history is discarded
)


def style(name: str, description: str, steps: Sequence[Step]) -> str:
    """A .dtstyle file, in one line."""
    items = "".join(
        "<plugin>{}</plugin>".format(
            _elements(
                num=number,
                module=step.version,
                operation=step.operation,
                op_params=step.parameters.hex(),
                enabled=int(step.is_enabled),
                blendop_params=step.blend.hex(),
                blendop_version=step.blend_version,
                # darktable applies a module's items by priority, and in no set order where that is equal.
                multi_priority=number if step.operation == WHITE_BALANCE else step.instance,
                multi_name=step.name,
                multi_name_hand_edited=int(step.is_named_by_hand),
            )
        )
        for number, step in enumerate(steps)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?><darktable_style version="1.0">'
        f"<info>{_elements(name=name, description=description)}</info>"
        f"<style>{items}</style></darktable_style>"
    )


def _elements(**values: object) -> str:
    def text(value: object) -> str:  # XML cannot hold control characters, or the stray bytes of a file name
        return escape("".join(letter if letter.isprintable() else " " for letter in str(value)))

    return "".join(f"<{tag}>{text(value)}</{tag}>" for tag, value in values.items())
