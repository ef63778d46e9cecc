"""The dialog in GIMP 3, with its preview on the canvas."""

from typing import Any

import gi

gi.require_version("GimpUi", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gimp, GimpUi, GLib, Gtk

from .core import Failure
from .flow import NAMES, SLIDERS, TITLE, Balance, choices_of
from .gimp3_layer import FilteredLayer
from .gimp3_runs import adjust


class _Preview:
    """Filters that stand in for those that OK would replace, and leave no trace in the undo history.

    The history is frozen only while they change, as the user may go on working beside the dialog.
    """

    def __init__(self, layer: FilteredLayer) -> None:
        self._layer = layer
        self._shown: list[Any] = []
        self._hidden: list[Any] = []
        self._kinds: list[str] = []
        self.area: str | None = None

    def show(self, steps: list[dict[str, Any]], area: str) -> None:
        layer, kinds = self._layer, [step["kind"] for step in steps]
        if (kinds, area) == (self._kinds, self.area):
            for effect, step in zip(self._shown, steps):
                adjust(effect, step)
        else:
            self.clear()
            self._hidden, self._kinds, self.area = layer.replaced_by(area), kinds, area
            with layer.outside_history(), layer.confined_to(area):
                self._set_earlier_visible(False)
                self._shown = layer.runs.add(steps)
        Gimp.displays_flush()

    def clear(self) -> None:
        """Show the layer as it was."""
        if self._layer.layer.is_valid():
            with self._layer.outside_history():
                for effect in filter(Gimp.DrawableFilter.is_valid, self._shown):
                    effect.delete()
                self._set_earlier_visible(True)
        self._shown, self._hidden, self.area = [], [], None
        Gimp.displays_flush()

    def _set_earlier_visible(self, is_visible: bool) -> None:
        for effect in filter(Gimp.DrawableFilter.is_valid, self._hidden):
            effect.set_visible(is_visible)
        if self._hidden and not self._layer.is_gone():
            self._layer.layer.update(0, 0, *self._layer.size())  # GIMP would not draw it again


def confirmed(procedure: Any, config: Any, balance: Balance, layer: FilteredLayer) -> bool:
    if balance.has_selection:
        layer.hold_selection()
    else:
        config.set_property("grey", False)
    GimpUi.init("truewhite")
    dialog = GimpUi.ProcedureDialog.new(procedure, config, TITLE)
    for name, _, _, _, highest, _ in SLIDERS:
        dialog.get_spin_scale(name, 1.0).set_digits(2 if highest == 1 else 0)
    dialog.fill(NAMES)
    dialog.set_sensitive("grey", balance.has_selection, None, None, False)
    for name in ("method", "assume-cast"):
        dialog.set_sensitive(name, True, config, "grey", True)
    dialog.set_sensitive("ambience", True, config, "auto-ambience", True)
    is_previewed = Gtk.CheckButton(label="_Preview", use_underline=True, active=True, visible=True)
    words = Gtk.Label(xalign=0, wrap=True, max_width_chars=40, margin=6, visible=True)
    kept = Gtk.Label(label="An earlier run stays, and this one adds to it.", xalign=0, margin=6)
    for widget in (is_previewed, words, kept):
        dialog.get_content_area().pack_start(widget, False, False, 0)
    waiting: list[int] = []
    preview = _Preview(layer)

    def refresh() -> bool:
        waiting.clear()
        if layer.is_gone():
            GLib.idle_add(dialog.response, Gtk.ResponseType.CANCEL)
            return False
        choices = choices_of(config.get_property)
        choices["grey"] &= balance.has_selection  # saved settings may hold it
        area = balance.area(choices)
        if area != preview.area:
            preview.clear()  # the pixels may be read again
        try:
            found = balance.find(choices)
        except Failure as failure:
            found = {"light": str(failure), "filters": None}
        if preview.area is None:
            kept.set_visible(len(layer.runs.shown()) > len(layer.replaced_by(area)))
        words.set_text("\n".join(filter(None, map(found.get, ("light", "doubt", "remark")))))
        dialog.set_response_sensitive(Gtk.ResponseType.OK, found["filters"] is not None)
        if is_previewed.get_active() and found["filters"] is not None:
            preview.show(found["filters"], area)
        else:
            preview.clear()
        return False

    def changed(*arguments: object) -> None:
        if not waiting:  # a dragged slider changes faster than the canvas is drawn
            waiting.append(GLib.idle_add(refresh))

    try:
        watching = config.connect("notify", changed)
        is_previewed.connect("toggled", changed)
        refresh()
        is_confirmed: bool = dialog.run()
        config.disconnect(watching)
        for source in waiting:
            GLib.source_remove(source)
        dialog.destroy()
    finally:
        preview.clear()
    config.set_property("grey", config.get_property("grey") and balance.has_selection)
    return is_confirmed and not layer.is_gone()
