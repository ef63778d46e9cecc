"""Runs inside either GIMP, on Python 2 or 3. It evaluates the code that the tests send, with these names."""

import json
import os
import subprocess
import sys
import time
import traceback

if sys.version_info[0] == 2:
    import gimpfu
    from gimpfu import gimp, pdb

    def load(path):
        return pdb.gimp_file_load(path, path)

    def layers(parent):
        return parent.layers

    def call(name, image, layer, **options):
        defaults = dict(method=0, strength=1, ambience=0, temperature_offset=0, tint_offset=0, grey=False)
        if "method" in options:
            options["method"] = {
                "grey-world": 2,
                "luminance-table": 9,
                "luminance-net": 10,
                "shufflenet": 11,
            }[options["method"]]
        if options.pop("assume_cast", False):
            name, options = "plug-in-truewhite-assume-cast", dict(defaults, **options)
        order = "method strength ambience temperature_offset tint_offset grey".split()
        if "auto_ambience" in options:
            name, defaults = "plug-in-truewhite-dialog", dict(defaults, assume_cast=False)
            order += ["assume_cast", "auto_ambience"]
        try:
            pdb[name](image, layer, *[dict(defaults, **options)[each] for each in order if options])
        except RuntimeError as error:
            return str(error)
        gimp.displays_flush()

    def export(image, path):
        copy = pdb.gimp_image_duplicate(image)
        layer = pdb.gimp_image_merge_visible_layers(copy, gimpfu.CLIP_TO_IMAGE)
        pdb.gimp_file_save(copy, layer, path, path)
        pdb.gimp_image_delete(copy)

    def select(image, x, y, width, height, feather=0):
        pdb.gimp_image_select_rectangle(image, gimpfu.CHANNEL_OP_ADD, x, y, width, height)
        pdb.gimp_selection_feather(image, feather)

    def selected(image):
        return list(pdb.gimp_selection_bounds(image))[1:]

    def convert(image, precision):
        name = precision.replace("non-linear", "gamma").replace("-", "_").upper()
        pdb.gimp_image_convert_precision(image, getattr(gimpfu, "PRECISION_" + name))

    def deselect(image):
        pdb.gimp_selection_none(image)

    def duplicate(image):
        return pdb.gimp_image_duplicate(image)

    def grouped(image, paths, parent=None):
        group = pdb.gimp_layer_group_new(image)
        pdb.gimp_image_insert_layer(image, group, parent, 0)
        for path in paths:
            pdb.gimp_image_insert_layer(image, pdb.gimp_file_load_layer(image, path), group, 0)
        return group

    def show(image):
        image.enable_undo()
        gimp.Display(image)
        gimp.displays_flush()

    def lock(layer):
        pdb.gimp_item_set_lock_content(layer, True)

    def paint_mask_black(layer):
        pdb.gimp_drawable_edit_fill(layer.mask, gimpfu.FILL_FOREGROUND)

else:
    import gi
    from gi.repository import Gegl, Gimp, Gio

    def load(path):
        return Gimp.file_load(Gimp.RunMode.NONINTERACTIVE, Gio.File.new_for_path(path))

    def layers(parent):
        return parent.get_layers() if isinstance(parent, Gimp.Image) else parent.get_children()

    def call(name, image, layer, **options):
        procedure = Gimp.get_pdb().lookup_procedure(name)
        config = procedure.create_config()
        for key, value in dict(options, image=image, run_mode=Gimp.RunMode.NONINTERACTIVE).items():
            config.set_property(key, value)
        if layer:
            config.set_core_object_array("drawables", layer if isinstance(layer, list) else [layer])
        if procedure.run(config).index(0) != Gimp.PDBStatusType.SUCCESS:
            return Gimp.get_pdb().get_last_error()

    def export(image, path):
        copy = image.duplicate()
        if not path.endswith(".xcf") and len(layers(copy)) > 1:
            copy.merge_visible_layers(Gimp.MergeType.CLIP_TO_IMAGE)
        file = Gio.File.new_for_path(path)
        if path.endswith(".tif"):
            assert not call("file-tiff-export", copy, None, file=file, include_color_profile=True)
        else:
            assert Gimp.file_save(Gimp.RunMode.NONINTERACTIVE, copy, file, None)
        copy.delete()

    def select(image, x, y, width, height, feather=0):
        image.select_rectangle(Gimp.ChannelOps.ADD, x, y, width, height)
        Gimp.Selection.feather(image, feather)

    def selected(image):
        return list(Gimp.Selection.bounds(image))[2:]

    def convert(image, precision):
        image.convert_precision(getattr(Gimp.Precision, precision.replace("-", "_").upper()))

    def deselect(image):
        Gimp.Selection.none(image)

    def duplicate(image):
        return image.duplicate()

    def grouped(image, paths, parent=None):
        group = Gimp.GroupLayer.new(image, "group")
        image.insert_layer(group, parent, 0)
        for path in paths:
            layer = Gimp.file_load_layer(Gimp.RunMode.NONINTERACTIVE, image, Gio.File.new_for_path(path))
            image.insert_layer(layer, group, 0)
        return group

    def show(image):
        image.undo_enable()
        Gimp.Display.new(image)
        Gimp.displays_flush()

    def lock(layer):
        layer.set_lock_content(True)

    def paint_mask_black(layer):
        layer.get_mask().edit_fill(Gimp.FillType.FOREGROUND)

    def filters(layer):
        return [each.get_name() for each in reversed(layer.get_filters())]

    def add_filter(layer, operation="gegl:channel-mixer", **settings):
        """One of the user's own. Without settings, it gives a yellow cast."""
        effect = Gimp.DrawableFilter.new(layer, operation, "Mine")
        for name, value in (settings or {"bb_gain": 0.6}).items():
            effect.get_config().set_property(name, value)
        layer.append_filter(effect)
        return effect

    def selection_bytes(image):
        area = Gegl.Rectangle.new(0, 0, image.get_width(), image.get_height())
        return list(image.get_selection().get_buffer().get(area, 1.0, "Y u8", Gegl.AbyssPolicy.NONE))

    def photograph_screen(path):
        gi.require_version("Gdk", "3.0")
        from gi.repository import Gdk

        Gdk.init([])
        root = Gdk.get_default_root_window()
        Gdk.pixbuf_get_from_window(root, *root.get_geometry()).savev(path, "bmp", [], [])

    def gains(effect):
        names = [output + source + "-gain" for output in "rgb" for source in "rgb"]
        return [effect.get_config().get_property(name) for name in names]


def balance(image, layer=None, **options):
    """Returns the error, if there is one."""
    name = "plug-in-truewhite-options" if options else "plug-in-truewhite"
    return call(name, image, layer or layers(image)[0], **options)


def shell(command):
    return subprocess.check_output(command, shell=True).decode("utf-8")


def serve():
    os.chdir(os.environ["HOME"])
    while True:
        if not os.path.exists("question"):
            time.sleep(0.01)
            continue
        with open("question") as question:
            code = question.read()
        os.remove("question")
        names = globals()
        names["result"] = None
        try:
            exec(code, names)
            answer = json.dumps({"result": names["result"]})
        except Exception:
            answer = json.dumps({"error": traceback.format_exc()})
        with open("draft", "w") as draft:
            draft.write(answer)
        os.rename("draft", "answer")


if sys.version_info[0] == 2:
    gimpfu.register("remote", "", "", "", "", "", "", "", [], [], serve)
    gimpfu.main()
else:
    serve()
