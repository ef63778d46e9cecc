"""Finding the XMP sidecars in which catalogues keep a photo's rating, keywords and captions."""

import os
import re
from contextlib import suppress
from itertools import product
from pathlib import Path

_SUFFIXES = ["." + "".join(letters) for letters in product("xX", "mM", "pP")]


def sidecar_paths(photo: Path) -> list[Path]:
    """Adobe's IMG.xmp and darktable's IMG.EXT.xmp, where they exist. The one saved last comes last.

    Only names are looked at, so IMG.xmp may yet say that it belongs to another file.
    """
    stem, suffix = str(photo).removesuffix(photo.suffix), photo.suffix
    long_names = dict.fromkeys(stem + spelling for spelling in (suffix, suffix.lower(), suffix.upper()))
    # Beside IMG.NEF, IMG.NEF.xmp is that file's, and not Adobe's sidecar of IMG.NEF.tif.
    short_names = [] if os.path.isfile(stem) else [stem]
    saved = {}
    for names in (short_names, long_names):
        candidates = (name + ending for name in names for ending in _SUFFIXES)
        if found := next(filter(os.path.isfile, candidates), None):
            with suppress(OSError):
                saved[Path(found)] = Path(found).stat().st_mtime_ns
    return sorted(saved, key=saved.__getitem__)


def original_name(photo: Path) -> str:
    """IMG.EXT for IMG_01.EXT, whose sidecar has the name that darktable gives to a duplicate of IMG.EXT."""
    return re.sub(r"_\d+$", "", photo.stem) + photo.suffix
