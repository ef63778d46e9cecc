"""What "Auto Color Constancy" does, in whichever GIMP. A `Layer` is the shim that each version fills in."""

import hashlib

from .core import Failure

MYPY = False
if MYPY:
    from typing import Any, Callable, ContextManager

    from .core import Core

    Choices = dict[str, Any]

TITLE = "Auto Color Constancy"
MENU = "<Image>/Colors/Auto"
ONE_CLICK, WITH_OPTIONS = "plug-in-truewhite", "plug-in-truewhite-options"
MIXED_LIGHT, FADED = "plug-in-truewhite-mixed-light", "plug-in-truewhite-faded"
LABELS = {
    ONE_CLICK: TITLE,
    WITH_OPTIONS: TITLE + " with Options...",
    MIXED_LIGHT: "Balance Mixed Light",
    FADED: "Restore Faded Colors",
}
BLURB = "Remove the color cast of the light"
REPAIRS = {  # with their blurbs
    MIXED_LIGHT: "Correct each part for its own light, as two layers with a mask to paint on",
    FADED: "Restore a scan of a faded print or slide, as a new layer",
}
AUTHOR, YEAR = "Truewhite", "2027"
METHOD = ("method", "_Method", "How to find the light")
GREY = ("grey", "The selection is _grey", "Take the light from the selection, and correct the whole layer")
ASSUME_CAST = ("assume-cast", "Ass_ume a cast", "The color is wrong: correct it in full, whatever the doubt")
AUTO_AMBIENCE = (
    "auto-ambience",
    "Automatic am_bience",
    "Keep as much of the light's warmth or blue as the eye would see, whatever the slider says",
)
SWITCHES = (GREY, ASSUME_CAST, AUTO_AMBIENCE)  # new ones go at the end: scripts pass them by their place
SLIDERS = (  # name, label, help, lowest, highest, default
    ("strength", "Stre_ngth", "How much of the correction to make", 0.0, 1.0, 1.0),
    ("ambience", "Keep _ambience", "Keep some of the light's mood, such as a lamp's warmth", 0.0, 1.0, 0.0),
    (
        "temperature-offset",
        "T_emperature offset",
        "Right is warmer and left is cooler, in mired",
        -200.0,
        200.0,
        0.0,
    ),
    ("tint-offset", "_Tint offset", "Right is more magenta, and left is greener", -100.0, 100.0, 0.0),
)
NAMES = [METHOD[0]] + [each[0] for each in SLIDERS + SWITCHES]
WHOLE = "whole"  # the area of a run that is not confined to a selection
_STRIP = 256  # rows: whole tiles in both versions


def choices_of(value_of):
    # type: (Callable[[str], Any]) -> Choices
    return {name: value_of(name) for name in NAMES}


class Pixels(object):
    """A rectangle of stored values, in strips."""

    def __init__(self, read, width, height, **description):
        # type: (Callable[[int, int], bytes], int, int, Any) -> None
        """`read` is given a first row and a number of rows."""
        self.strips = [read(top, min(_STRIP, height - top)) for top in range(0, height, _STRIP)]
        self.description = dict(description, width=width, height=height)


class Layer(object):
    def is_locked(self):
        # type: () -> bool
        raise NotImplementedError

    def profile(self):
        # type: () -> bytes
        raise NotImplementedError

    def size(self):
        # type: () -> tuple[int, int]
        raise NotImplementedError

    def replaced_by(self, area):
        # type: (str) -> list[Any]
        """The filters whose place a run on this area takes."""
        return []

    def pixels(self, without):
        # type: (list[Any]) -> Pixels
        """What it shows without these filters. Described by `dtype` and `is_linear`."""
        raise NotImplementedError

    def selection(self):
        # type: () -> Pixels | None
        """Within its bounds, described by `dtype`, `left` and `top`. None if there is none."""
        raise NotImplementedError

    def undo_step(self):
        # type: () -> ContextManager[None]
        raise NotImplementedError

    def confined_to(self, area):
        # type: (str) -> ContextManager[None]
        """Makes this area the selection for a while."""
        raise NotImplementedError

    def carry_out(self, core, choices, found, area):
        # type: (Core, Choices, dict[str, Any], str) -> None
        raise NotImplementedError

    def has_mask(self):
        # type: () -> bool
        raise NotImplementedError

    def add_above(self, title, layers):
        # type: (str, list[tuple[str, bytes, bytes]]) -> None
        """A group, masked by any selection. Its layers come bottom first: a name, pixels, and any mask."""
        raise NotImplementedError


class Balance(object):
    """One layer and its selection. The core keeps its estimates, so other sliders cost no new one."""

    def __init__(self, core, layer):
        # type: (Core, Layer) -> None
        if layer.is_locked():
            raise Failure("The layer's pixels are locked. Unlock them in the Layers dialog.")
        self._core, self.layer, self._selection = core, layer, layer.selection()
        self.has_selection = self._selection is not None
        if self._selection and not any(strip.strip(b"\0") for strip in self._selection.strips):
            raise Failure("The selection lies outside the layer.")
        self._selected_area = _area_of(self._selection, layer) if self._selection else WHOLE
        self._opened_for = None  # type: str | None
        self._left_out = None  # type: list[Any] | None

    def area(self, choices):
        # type: (Choices) -> str
        """What will be corrected: `WHOLE`, or a fingerprint of the selection."""
        return WHOLE if choices.get("grey") else self._selected_area

    def find(self, choices):
        # type: (Choices) -> dict[str, Any]
        """`light` and `doubt` in words, a `remark` if one is due, and the `filters` that correct it."""
        if choices.get("grey") and not self.has_selection:
            raise Failure("Select something grey first.")
        if self.area(choices) != self._opened_for:
            self._open(self.area(choices))
        return self._core.ask("find", choices=choices)[0]

    def _open(self, area):
        # type: (str) -> None
        """Give the core the pixels that a run on this area starts from, unless it has them."""
        replaced, selection = self.layer.replaced_by(area), self._selection
        if replaced != self._left_out:
            pixels = self.layer.pixels(without=replaced)
            self._core.ask(
                "open",
                [[self.layer.profile()], pixels.strips, selection.strips if selection else []],
                pixels=pixels.description,
                selection=selection and selection.description,
            )
        self._opened_for, self._left_out = area, replaced

    def apply(self, choices, found=None):
        # type: (Choices, dict[str, Any] | None) -> dict[str, Any]
        found, area = found or self.find(choices), self.area(choices)
        with self.layer.undo_step(), self.layer.confined_to(area):
            self.layer.carry_out(self._core, choices, found, area)
        return found

    def repair(self, procedure):
        # type: (str) -> str | None
        """One of the REPAIRS, and a remark if one is due. The layer itself stays as it is."""
        if self.layer.has_mask():
            raise Failure("The new layers would cover what this layer's mask hides. Apply the mask first.")
        self._open(self._selected_area)
        answer, parts = self._core.ask("repair", faded=procedure == FADED)
        if not answer["names"]:
            self.apply({})
            return "Found only one light, so the layer was balanced as usual."
        layers = [
            (name, bytes(parts[2 * n]), bytes(parts[2 * n + 1])) for n, name in enumerate(answer["names"])
        ]
        with self.layer.undo_step():
            self.layer.add_above(LABELS[procedure], layers)
        return None


def _area_of(selection, layer):
    # type: (Pixels, Layer) -> str
    bounds = tuple(selection.description[side] for side in ("left", "top", "width", "height"))
    if bounds[2:] == layer.size() and not any(strip.strip(b"\xff") for strip in selection.strips):
        return WHOLE  # as after Select > All
    fingerprint = hashlib.sha256(repr(bounds).encode("ascii"))
    for strip in selection.strips:
        fingerprint.update(strip)
    return fingerprint.hexdigest()
