"""The XMP of a copy: the photo's own, and what its sidecars say of it.

Most photos have no sidecar, so the XML parser in `xmp_properties` is loaded only for those that do.
"""

import re
from pathlib import Path

from truewhite.errors import TruewhiteError
from truewhite.formats import metadata
from truewhite.formats.metadata import c2pa
from truewhite.formats.metadata.xmp_sidecars import sidecar_paths
from truewhite.formats.source import Buffer

_THUMBNAILS = re.compile(rb"<((?:xmp|xap):(?:Thumbnails|PageInfo))\b[^<>]*(?<!/)>(?:[^<]|<(?!/?\1))*+</\1>")


def without_thumbnails(block: Buffer) -> bytes:
    """The same bytes with spaces in place of XMP's thumbnails."""
    return _THUMBNAILS.sub(lambda found: b" " * len(found[0]), block)


def for_copy(packet: bytes, photo: Path) -> tuple[bytes, list[str]]:
    """The XMP for a copy of `photo`, whose own is `packet` or nothing, and notes for the user."""
    cleared = c2pa.without_reference(packet)
    notes = [c2pa.NOTE] if cleared != packet else []
    sidecars = sidecar_paths(photo)
    properties, problems = metadata.xmp_properties.read_sidecars(photo, sidecars) if sidecars else ({}, [])
    if not properties:
        return cleared, notes + problems
    try:
        return metadata.xmp_properties.with_properties(
            properties, without_thumbnails(cleared)
        ), notes + problems
    except TruewhiteError:
        return cleared, [*notes, *problems, "its own XMP is damaged, so its sidecar's could not be added"]


def from_sidecars(photo: Path) -> tuple[bytes, list[str]]:
    """A packet of all that a copy takes from the photo's sidecars, or nothing; and notes for the user."""
    return for_copy(b"", photo)


def is_damaged(packet: bytes) -> bool:
    try:
        metadata.xmp_properties.parse_padded(packet)
    except TruewhiteError:
        return True
    return False
