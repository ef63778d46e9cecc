"""RAW files. DNGs are read from their own tags, and the makers' formats through LibRaw."""

from truewhite.files import tiff_structure
from truewhite.files.raw.sensor import Raw
from truewhite.files.source import Source
from truewhite.files.tiff_structure import Tag


def read(source: Source) -> Raw:
    if source.data[:4] in tiff_structure.PLAIN_STARTS and Tag.DNG_VERSION in tiff_structure.first_directory(
        source.data
    ):
        from truewhite.files.raw import dng

        return dng.read(source)
    from truewhite.files.raw import libraw

    return libraw.read(source)
