"""A layer in GIMP 3, which is corrected by non-destructive filters."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gi.repository import Babl, Gegl, Gimp

from .core import Core
from .flow import TITLE, Layer, Pixels

_NAMES = {"mix": TITLE, "lift": f"{TITLE}: highlights", "clip": f"{TITLE}: whites"}
_GAINS = [f"{output}{source}-gain" for output in "rgb" for source in "rgb"]


class FilteredLayer(Layer):
    def __init__(self, image: Any, layer: Any) -> None:
        self.image, self.layer = image, layer

    def is_locked(self) -> bool:
        return bool(self.layer.get_lock_content())

    def profile(self) -> bytes:
        return bytes(self.image.get_effective_color_profile().get_icc_profile())

    def pixels(self) -> Pixels:
        if not any(each.get_visible() for each in self.layer.get_filters() if not _is_ours(each)):
            return self._read(self.layer)
        # The layer's buffer holds its pixels before any filter, and ours will come after the user's.
        scratch = self.image.duplicate()
        try:
            scratch.undo_disable()
            copy = scratch.get_layer_by_tattoo(self.layer.get_tattoo())
            for each in filter(_is_ours, copy.get_filters()):
                each.delete()
            if copy.is_group():
                copy = copy.merge()
            copy.merge_filters()
            x, y = (a - b for a, b in zip(copy.get_offsets()[1:], self.layer.get_offsets()[1:]))
            copy.resize(self.layer.get_width(), self.layer.get_height(), x, y)  # a blur makes it grow
            return self._read(copy)
        finally:
            scratch.delete()

    def _read(self, layer: Any) -> Pixels:
        precision = self.image.get_precision().value_nick  # such as u16-non-linear
        depth, curve = precision.split("-", 1)
        depth = depth if depth in ("u8", "u16") else "float"
        model = ("RGB" if curve == "linear" else "R'G'B'") + "A" * layer.has_alpha()
        format_ = Babl.get_name(Babl.format_with_space(f"{model} {depth}", layer.get_format()))
        area = 0, 0, layer.get_width(), layer.get_height()
        return _pixels(layer, format_, *area, dtype=depth, is_linear=curve == "linear")

    def selection(self) -> Pixels | None:
        if Gimp.Selection.is_empty(self.image):
            return None
        meets, left, top, width, height = self.layer.mask_intersect()
        x, y = self.layer.get_offsets()[1:]
        area = left + x, top + y, width, height if meets else 0
        return _pixels(self.image.get_selection(), "Y u8", *area, dtype="u8", left=left, top=top)

    @contextmanager
    def undo_step(self) -> Iterator[None]:
        self.image.undo_group_start()
        try:
            yield
        finally:
            self.image.undo_group_end()

    @contextmanager
    def unselected(self, is_wanted: bool) -> Iterator[None]:
        if not is_wanted:
            yield
            return
        layers, saved = self.image.get_selected_layers(), Gimp.Selection.save(self.image)
        Gimp.Selection.none(self.image)
        Gimp.context_push()
        try:
            Gimp.context_set_feather(False)
            yield
        finally:
            self.image.select_item(Gimp.ChannelOps.REPLACE, saved)
            Gimp.context_pop()
            self.image.remove_channel(saved)
            self.image.set_selected_layers(layers)

    def carry_out(self, core: Core, choices: dict[str, Any], found: dict[str, Any]) -> None:
        for each in self.our_filters():
            each.delete()
        self.add_filters(found["filters"])

    def our_filters(self) -> list[Any]:
        return list(filter(_is_ours, self.layer.get_filters()))

    def add_filters(self, steps: list[dict[str, Any]]) -> list[Any]:
        added = []
        for step in steps:
            operation = "gegl:rgb-clip" if step["kind"] == "clip" else "gegl:channel-mixer"
            added.append(Gimp.DrawableFilter.new(self.layer, operation, _NAMES[step["kind"]]))
            adjust(added[-1], step)
            self.layer.append_filter(added[-1])
        return added


def adjust(effect: Any, step: dict[str, Any]) -> None:
    config = effect.get_config()
    if step["kind"] == "clip":
        config.set_property("clip-low", False)
    else:
        for name, gain in zip(_GAINS, step["gains"]):
            config.set_property(name, gain)
    if step["kind"] == "lift":
        effect.set_blend_mode(Gimp.LayerMode.PIN_LIGHT)
    effect.update()


def _is_ours(effect: Any) -> bool:
    return effect.get_name() in _NAMES.values()


def _pixels(
    drawable: Any, format_: str, x: int, y: int, width: int, height: int, **description: Any
) -> Pixels:
    buffer = drawable.get_buffer()

    def read(top: int, rows: int) -> bytes:
        return bytes(
            buffer.get(Gegl.Rectangle.new(x, y + top, width, rows), 1.0, format_, Gegl.AbyssPolicy.NONE)
        )

    return Pixels(read, width, height, **description)
