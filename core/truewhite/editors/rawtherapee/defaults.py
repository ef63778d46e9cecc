"""The profile that the user's RawTherapee starts a photo with."""

import os
from functools import cache

from truewhite.editors.rawtherapee import installed

_FACTORY = "${G}/Auto-Matched Curve - ISO Low"
# For where RawTherapee's own files are out of reach: the tone curve of the photo's embedded JPEG.
_NOT_FLAT = b"[Exposure]\nHistogramMatching=true\n"


@cache
def default_profile(is_raw: bool) -> tuple[bytes, str | None]:
    """The profile, and a note if it is not the user's."""
    settings, options = installed.settings()

    def option(key: str, default: str) -> str:
        return (options.get("Profiles", key) or default).replace("\\\\", "/")

    name = option("RawDefault", _FACTORY) if is_raw else option("ImgDefault", "Neutral")
    if name == "Neutral":
        return b"", None
    own = [settings / option("Directory", "profiles")] if settings else []
    bundled = [folder / "profiles" for folder in installed.data_folders()]
    folders = {"${U}": own, "${G}": bundled}.get(name[:4], own + bundled)
    for folder in folders:
        if os.path.isfile(path := folder / f"{name.removeprefix('${U}/').removeprefix('${G}/')}.pp3"):
            return installed.key_file(path), None
    note = (
        None if name == _FACTORY else f'RawTherapee\'s default profile "{name}" is no file that we can find'
    )
    return _NOT_FLAT * is_raw, note
