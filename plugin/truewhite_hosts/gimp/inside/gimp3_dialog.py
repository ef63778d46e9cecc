"""The dialog in GIMP 3, with its preview on the canvas."""

from typing import Any

import gi

gi.require_version("GimpUi", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gimp, GimpUi, GLib, Gtk

from .core import Failure
from .flow import NAMES, SLIDERS, TITLE, Balance, choices_of
from .gimp3_layer import FilteredLayer, adjust


class _Preview:
    """Filters that stand in for those of an earlier run, and leave no trace in the undo history."""

    def __init__(self, layer: FilteredLayer) -> None:
        self._layer = layer
        self._earlier = [each for each in layer.our_filters() if each.get_visible()]
        self._shown: list[Any] = []
        self._shape: object = None

    def __enter__(self) -> "_Preview":
        self._layer.image.undo_freeze()
        for each in self._earlier:
            each.set_visible(False)
        return self

    def show(self, steps: list[dict[str, Any]], is_whole: bool = False) -> None:
        shape = [step["kind"] for step in steps], is_whole
        if shape == self._shape:
            for effect, step in zip(self._shown, steps):
                adjust(effect, step)
        else:
            for effect in self._shown:
                effect.delete()
            with self._layer.unselected(is_whole):
                self._shown, self._shape = self._layer.add_filters(steps), shape
        Gimp.displays_flush()

    def __exit__(self, *exception: object) -> None:
        self.show([])
        for each in self._earlier:
            each.set_visible(True)
        self._layer.image.undo_thaw()
        Gimp.displays_flush()


def confirmed(procedure: Any, config: Any, balance: Balance, layer: FilteredLayer) -> bool:
    GimpUi.init("truewhite")
    if not balance.has_selection:
        config.set_property("grey", False)
    dialog = GimpUi.ProcedureDialog.new(procedure, config, TITLE)
    for name, _, _, _, highest, _ in SLIDERS:
        dialog.get_spin_scale(name, 1.0).set_digits(2 if highest == 1 else 0)
    dialog.fill(NAMES)
    dialog.set_sensitive("grey", balance.has_selection, None, None, False)
    dialog.set_sensitive("method", True, config, "grey", True)
    is_previewed = Gtk.CheckButton(label="_Preview", use_underline=True, active=True, visible=True)
    words = Gtk.Label(xalign=0, wrap=True, max_width_chars=40, margin=6, visible=True)
    for widget in (is_previewed, words):
        dialog.get_content_area().pack_start(widget, False, False, 0)
    waiting: list[int] = []

    def refresh() -> bool:
        waiting.clear()
        choices = choices_of(config.get_property)
        choices["grey"] &= balance.has_selection  # saved settings may hold it
        try:
            found = balance.find(choices)
        except Failure as failure:
            found = {"light": str(failure), "filters": None}
        words.set_text("\n".join(filter(None, map(found.get, ("light", "doubt", "remark")))))
        dialog.set_response_sensitive(Gtk.ResponseType.OK, found["filters"] is not None)
        preview.show((found["filters"] or []) if is_previewed.get_active() else [], choices["grey"])
        return False

    def changed(*arguments: object) -> None:
        if not waiting:  # a dragged slider changes faster than the canvas is drawn
            waiting.append(GLib.idle_add(refresh))

    with _Preview(layer) as preview:
        watching = config.connect("notify", changed)
        is_previewed.connect("toggled", changed)
        refresh()
        is_confirmed: bool = dialog.run()
        config.disconnect(watching)
        for source in waiting:
            GLib.source_remove(source)
        dialog.destroy()
    config.set_property("grey", config.get_property("grey") and balance.has_selection)
    return is_confirmed
