"""A layer in GIMP 3, which is corrected by non-destructive filters."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gi.repository import Babl, Gegl, Gimp

from .core import Core
from .flow import WHOLE, Layer, Pixels
from .gimp3_runs import Runs


class FilteredLayer(Layer):
    def __init__(self, image: Any, layer: Any) -> None:
        self.image, self.layer, self.runs = image, layer, Runs(layer)
        self._held_selection: Any = None
        self._has_alpha = False  # of the pixels that were read, to which a filter may have added one

    def is_locked(self) -> bool:
        return bool(self.layer.get_lock_content())

    def is_gone(self) -> bool:
        """The user can delete it, or close the image, while the dialog is open."""
        return not self.layer.is_valid() or self.image.get_layer_by_name(self.layer.get_name()) != self.layer

    def profile(self) -> bytes:
        return bytes(self.image.get_effective_color_profile().get_icc_profile())

    def size(self) -> tuple[int, int]:
        return self.layer.get_width(), self.layer.get_height()

    def replaced_by(self, area: str) -> list[Any]:
        return self.runs.replaced_by(area)

    def pixels(self, without: list[Any]) -> Pixels:
        if not any(each.get_visible() for each in self.layer.get_filters() if each not in without):
            return self._read(self.layer)
        # The layer's buffer holds its pixels before any filter, so they are merged in a copy.
        with _scratch_copy(self.image) as scratch:
            # No two layers of an image share a name. Their tattoos are dealt anew in a copy.
            copy = scratch.get_layer_by_name(self.layer.get_name())
            names = {each.get_name() for each in without}
            for each in copy.get_filters():
                if each.get_name() in names:
                    each.delete()
            if copy.is_group():
                copy = copy.merge()
            copy.merge_filters()
            return self._read(copy)

    def _read(self, layer: Any) -> Pixels:
        depth, is_linear = self._precision()
        area = 0, 0, *self.size()  # a blur makes a copy larger
        self._has_alpha = layer.has_alpha()
        return _pixels(layer, self._format(layer), *area, dtype=depth, is_linear=is_linear)

    def _precision(self) -> tuple[str, bool]:
        """The type in which pixels go to the core and back, and whether they are linear."""
        depth, curve = self.image.get_precision().value_nick.split("-", 1)  # such as u16-non-linear
        return depth if depth in ("u8", "u16") else "float", curve == "linear"

    def _format(self, layer: Any) -> str:
        depth, is_linear = self._precision()
        model = ("RGB" if is_linear else "R'G'B'") + "A" * layer.has_alpha()
        return str(Babl.get_name(Babl.format_with_space(f"{model} {depth}", layer.get_format())))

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
    def outside_history(self) -> Iterator[None]:
        self.image.undo_freeze()
        try:
            yield
        finally:
            self.image.undo_thaw()

    def hold_selection(self) -> None:
        """Keep to the present selection, even if the user changes it while the dialog is open."""
        with self.outside_history(), self._saved_selection() as saved:
            self._held_selection = saved.copy()

    @contextmanager
    def confined_to(self, area: str) -> Iterator[None]:
        is_ready = Gimp.Selection.is_empty(self.image) if area == WHOLE else self._held_selection is None
        if is_ready:
            yield
            return
        with self._saved_selection() as saved:
            try:
                if area == WHOLE:
                    Gimp.Selection.none(self.image)
                else:
                    held = self._held_selection.copy()
                    self.image.insert_channel(held, None, 0)
                    self._select(held)
                    self.image.remove_channel(held)
                yield
            finally:
                self._select(saved)

    @contextmanager
    def _saved_selection(self) -> Iterator[Any]:
        """The selection as a channel, for a while."""
        layers, channels = self.image.get_selected_layers(), self.image.get_selected_channels()
        saved = Gimp.Selection.save(self.image)
        try:
            yield saved
        finally:
            self.image.remove_channel(saved)
            if layers:
                self.image.set_selected_layers(layers)
            else:
                self.image.set_selected_channels(channels)

    def _select(self, channel: Any) -> None:
        Gimp.context_push()
        Gimp.context_set_feather(False)
        self.image.select_item(Gimp.ChannelOps.REPLACE, channel)
        Gimp.context_pop()

    def carry_out(self, core: Core, choices: dict[str, Any], found: dict[str, Any], area: str) -> None:
        for each in self.replaced_by(area):
            each.delete()
        if added := self.runs.add(found["filters"]):
            self.runs.remember(added, area)

    def has_mask(self) -> bool:
        return self.layer.get_mask() is not None

    def add_above(self, title: str, layers: list[tuple[str, bytes, bytes]]) -> None:
        image, kind = self.image, Gimp.ImageType.RGBA_IMAGE if self._has_alpha else Gimp.ImageType.RGB_IMAGE
        group, place = Gimp.GroupLayer.new(image, title), image.get_item_position(self.layer)
        image.insert_layer(group, self.layer.get_parent(), place)
        for name, pixels, shares in layers:
            new = Gimp.Layer.new(image, name, *self.size(), kind, 100, Gimp.LayerMode.NORMAL)
            new.set_offsets(*self.layer.get_offsets()[1:])
            image.insert_layer(new, group, 0)
            _fill(new, self._format(new), pixels)
            if shares:
                new.set_composite_mode(Gimp.LayerCompositeMode.CLIP_TO_BACKDROP)
                new.add_mask(mask := new.create_mask(Gimp.AddMaskType.WHITE))
                _fill(mask, f"Y {self._precision()[0]}", shares)
        if not Gimp.Selection.is_empty(image):
            group.add_mask(group.create_mask(Gimp.AddMaskType.SELECTION))
        image.set_selected_layers([new])


@contextmanager
def _scratch_copy(image: Any) -> Iterator[Any]:
    """GIMP crops the filters of a group's members to the selection as it copies them, so it copies twice."""
    first = image.duplicate()
    Gimp.Selection.none(first)
    scratch = first.duplicate()
    first.delete()
    try:
        scratch.undo_disable()
        yield scratch
    finally:
        scratch.delete()


def _pixels(
    drawable: Any, format_: str, x: int, y: int, width: int, height: int, **description: Any
) -> Pixels:
    buffer = drawable.get_buffer()

    def read(top: int, rows: int) -> bytes:
        return bytes(
            buffer.get(Gegl.Rectangle.new(x, y + top, width, rows), 1.0, format_, Gegl.AbyssPolicy.NONE)
        )

    return Pixels(read, width, height, **description)


def _fill(drawable: Any, format_: str, pixels: bytes) -> None:
    buffer, size = drawable.get_buffer(), (drawable.get_width(), drawable.get_height())
    buffer.set(Gegl.Rectangle.new(0, 0, *size), format_, pixels)
    buffer.flush()
    drawable.update(0, 0, *size)
