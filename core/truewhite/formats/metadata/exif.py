"""The two things in an EXIF block that decide how a picture is read."""

from contextlib import suppress

from truewhite.color.spaces import ADOBE_RGB, SRGB, RgbSpace
from truewhite.errors import TruewhiteError
from truewhite.formats.source import Buffer
from truewhite.formats.tiff_structure import Directory, Tag, first_directory, read_directory

_INTEROPERABILITY_INDEX = 1


def orientation(block: Buffer) -> int:
    with suppress(TruewhiteError):  # viewers show a picture whose EXIF is missing or broken
        return orientation_in(first_directory(block))
    return 1


def orientation_in(directory: Directory) -> int:
    with suppress(TruewhiteError):
        return directory.integer(Tag.ORIENTATION, 1)
    return 1


def color_space(block: Buffer) -> RgbSpace:
    """Cameras set to Adobe RGB embed no profile: they mark the file as a DCF option file, "R03"."""
    with suppress(TruewhiteError):
        directory = first_directory(block)
        for pointer in (Tag.EXIF, Tag.INTEROPERABILITY):
            if pointer not in directory:
                return SRGB
            directory = read_directory(block, directory.integer(pointer))
        if directory.value(_INTEROPERABILITY_INDEX).startswith(b"R03"):
            return ADOBE_RGB
    return SRGB
