"""RAW files. DNGs are read from their own tags, and the makers' formats through LibRaw."""

from truewhite.errors import TruewhiteError
from truewhite.formats.file_types import is_dng
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.source import Source


def read(source: Source) -> Raw:
    data = source.data
    # Imported here, as a batch seldom needs both.
    if is_dng(data):
        from truewhite.formats.raw.dng import read as read_format
    else:
        from truewhite.formats.raw.libraw import read as read_format
    raw = read_format(source)

    # An interrupted copy can have its full length. Real black lies at the black level, or has noise.
    first_row, last_row = raw.data[raw.rows[0]], raw.data[raw.rows[-1]]
    if raw.black.min() > 0 and first_row.any() and not last_row.any() and not any(data[-4096:]):
        raise TruewhiteError("damaged: the sensor data breaks off into zeros")
    return raw
