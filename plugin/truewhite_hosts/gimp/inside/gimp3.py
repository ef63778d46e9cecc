"""The procedures that GIMP 3 sees."""

import os
import sys
import tempfile
from typing import Any

import gi

for library, version in (("Babl", "0.1"), ("Gegl", "0.4"), ("Gimp", "3.0")):
    gi.require_version(library, version)
from gi.repository import Gegl, Gimp, Gio, GLib, GObject

from . import flow
from .core import Core, Failure, installation
from .gimp3_layer import FilteredLayer

_IMPORTER = "file-truewhite-load"
_EDITABLE = GObject.ParamFlags.READWRITE


class Truewhite(Gimp.PlugIn):  # type: ignore[misc]
    def do_query_procedures(self) -> list[str]:
        return [flow.ONE_CLICK, flow.WITH_OPTIONS, *flow.REPAIRS, _IMPORTER]

    def do_set_i18n(self, name: str) -> bool:
        return False

    def do_create_procedure(self, name: str) -> Any:
        procedure = _importer(self) if name == _IMPORTER else _menu_entry(self, name)
        procedure.set_attribution(flow.AUTHOR, flow.AUTHOR, flow.YEAR)
        return procedure


def _menu_entry(plug_in: Truewhite, name: str) -> Any:
    procedure = Gimp.ImageProcedure.new(plug_in, name, Gimp.PDBProcType.PLUGIN, _balance, None)
    procedure.set_image_types("RGB*")
    procedure.set_menu_label(flow.LABELS[name])
    procedure.set_documentation(flow.REPAIRS.get(name, flow.BLURB), None, None)
    procedure.add_menu_path(flow.MENU)
    layers = Gimp.ProcedureSensitivityMask
    procedure.set_sensitivity_mask(
        layers.DRAWABLE | layers.DRAWABLES if name == flow.ONE_CLICK else layers.DRAWABLE
    )
    if name == flow.WITH_OPTIONS:
        methods = Gimp.Choice.new()
        for method, label in installation()["menu"]:
            methods.add(method, installation()["methods"].index(method), label, "")
        procedure.add_choice_argument(*flow.METHOD, methods, "auto", _EDITABLE)
        for slider in flow.SLIDERS:
            procedure.add_double_argument(*slider, _EDITABLE)
        for switch in flow.SWITCHES:
            procedure.add_boolean_argument(*switch, False, _EDITABLE)
    return procedure


def _balance(procedure: Any, run_mode: Any, image: Any, drawables: list[Any], config: Any, data: None) -> Any:
    has_options = procedure.get_name() == flow.WITH_OPTIONS
    has_dialog = has_options and run_mode == Gimp.RunMode.INTERACTIVE
    try:
        if not drawables or not all(each.is_layer() and each.is_rgb() for each in drawables):
            raise Failure("Choose a layer of an RGB image first.")
        with Core(installation()["python"]) as core:
            Gegl.init(None)
            layers = [FilteredLayer(image, each) for each in drawables if not _is_inside(each, drawables)]
            if has_dialog:
                from .gimp3_dialog import confirmed  # GTK takes long to load

                balance = flow.Balance(core, layers[0])
                if not confirmed(procedure, config, balance, layers[0]):
                    return procedure.new_return_values(Gimp.PDBStatusType.CANCEL, GLib.Error())
                balance.apply(flow.choices_of(config.get_property))
            else:
                choices = flow.choices_of(config.get_property) if has_options else {}
                if procedure.get_name() in flow.REPAIRS:
                    remarks = [flow.Balance(core, layers[0]).repair(procedure.get_name())]
                else:
                    remarks = _balance_all(core, layers, choices)
                if any(remarks) and run_mode != Gimp.RunMode.NONINTERACTIVE:
                    Gimp.message(next(filter(None, remarks)))  # one short line goes to the status bar
    except Failure as failure:
        return _failed(procedure, failure)
    Gimp.displays_flush()
    return procedure.new_return_values(Gimp.PDBStatusType.SUCCESS, GLib.Error())


def _is_inside(layer: Any, others: list[Any]) -> bool:
    """A group's correction takes in its members."""
    parent = layer.get_parent()
    return parent is not None and (parent in others or _is_inside(parent, others))


def _balance_all(core: Core, layers: list[FilteredLayer], choices: dict[str, Any]) -> list[str | None]:
    """All are estimated first, so that a failure changes none."""
    balances = [(balance, balance.find(choices)) for balance in (flow.Balance(core, each) for each in layers)]
    with layers[0].undo_step():
        return [balance.apply(choices, found)["remark"] for balance, found in balances]


def _importer(plug_in: Truewhite) -> Any:
    procedure = Gimp.LoadProcedure.new(plug_in, _IMPORTER, Gimp.PDBProcType.PLUGIN, _load, None)
    procedure.set_menu_label("RAW photo (Truewhite)")
    procedure.set_documentation("Open a RAW photo, balanced from its sensor data", None, None)
    procedure.set_extensions(",".join(installation()["raw_suffixes"]))
    procedure.set_handles_raw(True)  # so it is used only when chosen in Preferences
    return procedure


def _load(
    procedure: Any, run_mode: Any, file: Any, metadata: Any, flags: Any, config: Any, data: None
) -> Any:
    Gimp.progress_init("Developing the RAW photo")
    try:
        with Core(installation()["python"]) as core:
            developed = core.ask("develop", path=file.get_path())[1][0]
    except Failure as failure:
        return _failed(procedure, failure), flags
    # By way of a TIFF, GIMP reads the metadata as it is after developing: upright, for one thing.
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "developed.tif")
        with open(path, "wb") as tiff:
            tiff.write(developed)
        image = Gimp.file_load(Gimp.RunMode.NONINTERACTIVE, Gio.File.new_for_path(path))
    if image is None:
        return _failed(procedure, Failure("GIMP could not read the developed photo.")), flags
    image.detach_parasite("icc-profile")  # it is sRGB, so GIMP need not ask whether to convert it
    image.get_layers()[0].set_name(GLib.filename_display_basename(file.get_path()))
    values = GObject.Value(Gimp.PDBStatusType, Gimp.PDBStatusType.SUCCESS), GObject.Value(Gimp.Image, image)
    return Gimp.ValueArray.new_from_values(values), flags


def _failed(procedure: Any, failure: Failure) -> Any:
    return procedure.new_return_values(Gimp.PDBStatusType.EXECUTION_ERROR, GLib.Error(str(failure)))


def main() -> None:
    Gimp.main(Truewhite.__gtype__, sys.argv)
