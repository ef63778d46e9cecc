"""Writing a picture that was converted from a photo, such as one in Lab or under another lamp."""

from pathlib import Path

from truewhite.color import Array
from truewhite.formats import developed
from truewhite.formats.file_types import SUFFIXES
from truewhite.formats.source import Source
from truewhite.storage.outputs import open_output
from truewhite.storage.record import Record, source_digest

_FORMATS = {suffix: name for name in ("tiff", "jpeg", "png") for suffix in SUFFIXES[name]}
PICTURE_SUFFIXES = list(_FORMATS)


def bits_for(output: Path) -> int:
    return 8 if output.suffix.lower() in SUFFIXES["jpeg"] else 16


def write_converted(
    source: Source, pixels: Array, profile: bytes | None, output: Path, overwrite: bool
) -> list[str]:
    """With the photo's metadata. Without a profile, the pixels are Lab. Returns notes for the user."""
    record = bytes(Record(source_digest(source), int(source.path.stat().st_mtime), {"converted": True}))
    with open_output(output, overwrite, source) as out:
        notes = developed.write(source, pixels, profile, _FORMATS[output.suffix.lower()], out, record)
    return [f"{source.path}: {note}" for note in notes]
