"""Reading a RAW file of any maker."""

from dataclasses import replace

from truewhite.errors import TruewhiteError
from truewhite.formats import metadata, raw
from truewhite.formats.file_types import is_dng
from truewhite.formats.raw.balanced import with_applied_gains
from truewhite.formats.raw.related import with_related_matrix
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.source import Source


def read(source: Source) -> Raw:
    data = source.data
    photo = raw.dng.read(source) if is_dng(data) else raw.libraw.read(source)

    # An interrupted copy can have its full length. Real black lies at the black level, or has noise.
    first_row, last_row = photo.data[photo.rows[0]], photo.data[photo.rows[-1]]
    if photo.black.min() > 0 and first_row.any() and not last_row.any() and not any(data[-4096:]):
        raise TruewhiteError("damaged: the sensor data breaks off into zeros")
    if photo.sensor.matrix_is_unknown:
        # Then only the camera's name tells what its colours can be compared with.
        photo = with_related_matrix(replace(photo, capture=metadata.camera.read_capture(data)))
    return with_applied_gains(photo, data)
