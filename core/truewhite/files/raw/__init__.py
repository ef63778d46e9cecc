"""RAW files. DNGs are read from their own tags, and the makers' formats through LibRaw."""

from truewhite.errors import TruewhiteError
from truewhite.files import tiff_structure
from truewhite.files.raw.sensor import Raw
from truewhite.files.source import Source
from truewhite.files.tiff_structure import Tag


def read(source: Source) -> Raw:
    data = source.data
    # Imported here, as a batch seldom needs both.
    if data[:4] in tiff_structure.PLAIN_STARTS and Tag.DNG_VERSION in tiff_structure.first_directory(data):
        from truewhite.files.raw.dng import read as read_format
    else:
        from truewhite.files.raw.libraw import read as read_format
    raw = read_format(source)

    # An interrupted copy can have its full length. Real black lies at the black level, or has noise.
    first_row, last_row = raw.data[raw.rows[0]], raw.data[raw.rows[-1]]
    if raw.black.min() > 0 and first_row.any() and not last_row.any() and not any(data[-4096:]):
        raise TruewhiteError("damaged: the sensor data breaks off into zeros")
    return raw
