"""Styles: history steps that darktable adds to any photo."""

from collections.abc import Sequence
from xml.sax.saxutils import escape

from truewhite.correction.correction import Correction
from truewhite.editors.darktable.recipe import Workflow, steps_for
from truewhite.editors.darktable.steps import WHITE_BALANCE, Step
from truewhite.editors.white_balance import EditorWhiteBalance

PANEL_STYLE = "Auto Color Constancy (Truewhite)"
# darktable gives this tag to each photo that gets the style, and removes it when the history is discarded.
PANEL_TAG = f"darktable|style|{PANEL_STYLE}"


def style_file(name: str, correction: Correction, workflow: Workflow) -> bytes:
    """The content of a .dtstyle file that gives any photo this correction."""
    steps = steps_for(EditorWhiteBalance.of(correction), workflow)
    return f"{style(name, describe(correction), steps)}\n".encode()


def describe(correction: Correction) -> str:
    """The light of a correction's style, and the photos that it suits."""
    light = correction.estimate
    kind = "RAW files of the same camera" if correction.info.is_raw else "JPEGs and other pictures"
    return f"A light of {light.temperature:.0f} K, tint {round(light.tint):+}, for {kind}"


def style(name: str, description: str, steps: Sequence[Step]) -> str:
    """The XML of a style with these steps."""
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
