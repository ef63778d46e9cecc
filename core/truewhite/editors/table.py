"""The table of editors that `write_sidecars` can write for."""

from typing import NamedTuple


class Editor(NamedTuple):
    """Its module has a class `Writer`, which extends `sidecars.SidecarWriter`."""

    module: str  # imported when its first sidecar is to be written
    options: tuple[str, ...] = ()  # those of `write_sidecars` that only this editor takes
    advice: str | None = None  # what the user needs to know once sidecars are written


_ALREADY_IMPORTED = (
    "darktable ignores a new sidecar for a photo that it has already imported; "
    'for those, use the panel that "truewhite install darktable" adds'
)
_SAVE_FIRST = (
    "for photos that Lightroom already has, keep this order, or it loses the edits that are only in "
    "its catalog: (1) Metadata > Save Metadata to Files, (2) this command, again if you had not saved, "
    "(3) Metadata > Read Metadata from Files"
)
EDITORS = {
    "darktable": Editor("truewhite.editors.darktable.sidecar", ("workflow",), _ALREADY_IMPORTED),
    "rawtherapee": Editor("truewhite.editors.rawtherapee.sidecar"),
    "adobe": Editor("truewhite.editors.adobe", ("output",), _SAVE_FIRST),
}
