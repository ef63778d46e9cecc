"""GIMP 2.10, through gimpfu. It has no filter that lasts, so the core corrects the pixels themselves."""

import sys
from contextlib import contextmanager
from functools import partial

import gimpfu
from gimpfu import gimp, pdb

from . import flow
from .core import Core, Failure, installation

MYPY = False
if MYPY:
    from typing import Any, Iterator, Sequence

_DIALOG = "plug-in-truewhite-dialog"
_ASSUMING_CAST = "plug-in-truewhite-assume-cast"
_DTYPES = {1: "u8", 2: "u16", 3: "u32", 5: "half", 6: "float", 7: "double"}  # by the precision's hundreds


class PaintedLayer(flow.Layer):
    def __init__(self, image, layer):
        # type: (Any, Any) -> None
        self.image, self.layer = image, layer

    def is_locked(self):
        # type: () -> bool
        return any(pdb.gimp_item_get_lock_content(each) for each in [self.layer] + _leaves(self.layer))

    def profile(self):
        # type: () -> bytes
        return bytes(bytearray(pdb.gimp_image_get_effective_color_profile(self.image)[1]))

    def size(self):
        # type: () -> tuple[int, int]
        return self.layer.width, self.layer.height

    def pixels(self, without):
        # type: (list[Any]) -> flow.Pixels
        return self._read(self.layer)

    def _read(self, layer):
        # type: (Any) -> flow.Pixels
        precision = pdb.gimp_image_get_precision(self.image)
        area = 0, 0, layer.width, layer.height
        return _pixels(layer, area, dtype=_DTYPES[precision // 100], is_linear=precision % 100 == 0)

    def selection(self):
        # type: () -> flow.Pixels | None
        if pdb.gimp_selection_is_empty(self.image):
            return None
        meets, left, top, width, height = pdb.gimp_drawable_mask_intersect(self.layer)
        x, y = self.layer.offsets
        area = left + x, top + y, width, height if meets else 0
        depth = _DTYPES[pdb.gimp_image_get_precision(self.image) // 100]
        return _pixels(self.image.selection, area, left=left, top=top, dtype=depth)

    @contextmanager
    def undo_step(self):
        # type: () -> Iterator[None]
        pdb.gimp_image_undo_group_start(self.image)
        try:
            yield
        finally:
            pdb.gimp_image_undo_group_end(self.image)

    @contextmanager
    def confined_to(self, area):
        # type: (str) -> Iterator[None]
        if area != flow.WHOLE or pdb.gimp_selection_is_empty(self.image):
            yield
            return
        active, saved = self.image.active_layer, pdb.gimp_selection_save(self.image)
        pdb.gimp_selection_none(self.image)
        pdb.gimp_context_push()
        try:
            pdb.gimp_context_set_feather(False)
            yield
        finally:
            pdb.gimp_image_select_item(self.image, gimpfu.CHANNEL_OP_REPLACE, saved)
            pdb.gimp_context_pop()
            pdb.gimp_image_remove_channel(self.image, saved)
            self.image.active_layer = active

    def carry_out(self, core, choices, found, area):
        # type: (Core, dict[str, Any], dict[str, Any], str) -> None
        layers = _leaves(self.layer) if found["filters"] else []
        for layer in layers:
            # The core still has the pixels of a layer that is no group.
            pixels = None if layer.ID == self.layer.ID else self._read(layer)
            parts = [[self.profile()], pixels.strips] if pixels else []
            corrected = core.ask("correct", parts, choices=choices, pixels=pixels and pixels.description)[1][
                0
            ]
            shadow = layer.get_pixel_rgn(0, 0, layer.width, layer.height, True, True)
            shadow[:, :] = bytes(corrected)
            layer.flush()
        for layer in layers:  # only now, so that a failure changes none of them
            layer.merge_shadow(True)
            layer.update(0, 0, layer.width, layer.height)

    def has_mask(self):
        # type: () -> bool
        return self.layer.mask is not None

    def add_above(self, title, layers):
        # type: (str, list[tuple[str, bytes, bytes]]) -> None
        image, old = self.image, self.layer
        group = pdb.gimp_layer_group_new(image)
        group.name = title
        pdb.gimp_image_insert_layer(image, group, old.parent, pdb.gimp_image_get_item_position(image, old))
        for name, pixels, shares in layers:
            new = pdb.gimp_layer_new(
                image, old.width, old.height, old.type, name, 100, gimpfu.LAYER_MODE_NORMAL
            )
            new.set_offsets(*old.offsets)
            pdb.gimp_image_insert_layer(image, new, group, 0)
            _fill(new, pixels)
            if shares:
                pdb.gimp_layer_set_composite_mode(new, gimpfu.LAYER_COMPOSITE_CLIP_TO_BACKDROP)
                new.add_mask(new.create_mask(gimpfu.ADD_MASK_WHITE))
                _fill(new.mask, shares)
        if not pdb.gimp_selection_is_empty(image):
            group.add_mask(group.create_mask(gimpfu.ADD_MASK_SELECTION))
        image.active_layer = new


def _fill(drawable, pixels):
    # type: (Any, bytes) -> None
    drawable.get_pixel_rgn(0, 0, drawable.width, drawable.height, True, False)[:, :] = pixels
    drawable.flush()
    drawable.update(0, 0, drawable.width, drawable.height)


def _leaves(layer):
    # type: (Any) -> list[Any]
    if not pdb.gimp_item_is_group(layer):
        return [layer]
    children = map(gimp.Item.from_id, pdb.gimp_item_get_children(layer)[1])
    return [leaf for child in children for leaf in _leaves(child)]


def _pixels(drawable, area, **description):
    # type: (Any, tuple[int, int, int, int], Any) -> flow.Pixels
    x, y, width, height = area
    region = drawable.get_pixel_rgn(0, 0, drawable.width, drawable.height, False, False)
    return flow.Pixels(
        lambda top, rows: region[x : x + width, y + top : y + top + rows], width, height, **description
    )


def _balance(core, methods, image, drawable, *values, **fixed):
    # type: (Core | None, Sequence[str], Any, Any, Any, Any) -> None
    choices = dict(zip(flow.NAMES, values), **fixed)
    if choices:
        choices["method"] = methods[choices["method"]]
    with core or Core(installation()["python"]) as core:
        found = flow.Balance(core, _as_layer(image, drawable)).apply(choices)
    # gimpfu's dialog cannot show the light, so the status bar does.
    words = [found["light"], found["doubt"]] if choices and not found["remark"] else [found["remark"]]
    _say(words)


def _repair(core, procedure, image, drawable):
    # type: (Core | None, str, Any, Any) -> None
    with core or Core(installation()["python"]) as core:
        _say([flow.Balance(core, _as_layer(image, drawable)).repair(procedure)])


def _as_layer(image, drawable):
    # type: (Any, Any) -> PaintedLayer
    if not (drawable and pdb.gimp_item_is_layer(drawable) and drawable.is_rgb):
        raise Failure("Choose a layer of an RGB image first.")
    return PaintedLayer(image, drawable)


def _say(words):
    # type: (list[Any]) -> None
    if any(words) and gimp.default_display():  # a script's call has none, and would get a dialog
        gimp.message(" ".join(filter(None, words)).encode("utf-8"))


def _tell(kind, error, traceback):
    # type: (type[BaseException], BaseException, Any) -> None
    """gimpfu would only print it. The line break makes it a dialog."""
    gimp.message("{} could not run:\n{}".format(flow.TITLE, error))


def _options(methods, switches):
    # type: (Sequence[str], Sequence[tuple[str, str, str]]) -> list[Any]
    options = [(gimpfu.PF_OPTION,) + flow.METHOD[:2] + (0, list(methods))]  # type: list[Any]
    for name, label, _, lowest, highest, default in flow.SLIDERS:
        step = 0.01 if highest == 1 else 1
        options.append((gimpfu.PF_SLIDER, name, label, default, (lowest, highest, step)))
    return options + [(gimpfu.PF_TOGGLE, name, label, False) for name, label, _ in switches]


def _register(name, label, options, run):
    # type: (str, str, list[Any], Any) -> None
    """Without a label, it has no menu entry."""
    blurb = flow.REPAIRS.get(name, flow.BLURB)
    about = blurb, blurb, flow.AUTHOR, flow.AUTHOR, flow.YEAR
    target = [(gimpfu.PF_IMAGE, "image", "Image", None), (gimpfu.PF_DRAWABLE, "drawable", "Layer", None)]
    gimpfu.register(name, *about + (label, "RGB*", target + options, [], run, flow.MENU if label else None))


def main(core):
    # type: (Core | None) -> None
    sys.excepthook = _tell
    menu, labels = zip(*installation()["menu"])
    methods = installation()["methods"]
    _register(flow.ONE_CLICK, flow.LABELS[flow.ONE_CLICK], [], partial(_balance, core, ()))
    # gimpfu passes a method's place in the list. The menu has its own order, so it has its own procedure.
    in_dialog = _options(labels, flow.SWITCHES)
    _register(_DIALOG, flow.LABELS[flow.WITH_OPTIONS], in_dialog, partial(_balance, core, menu))
    # A script must pass every argument, so one more would break those that exist.
    in_scripts = _options(methods, [flow.GREY])
    _register(flow.WITH_OPTIONS, "", in_scripts, partial(_balance, core, methods))
    _register(_ASSUMING_CAST, "", in_scripts, partial(_balance, core, methods, assume_cast=True))
    for name in flow.REPAIRS:
        _register(name, flow.LABELS[name], [], partial(_repair, core, name))
    gimpfu.main()
