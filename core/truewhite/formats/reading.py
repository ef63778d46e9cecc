"""Opening a photo of any type."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from truewhite.errors import TruewhiteError, one_line_errors
from truewhite.formats import metadata
from truewhite.formats.file_types import module_for
from truewhite.formats.picture import Picture
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.source import Source, open_source

Photo = Raw | Picture
"""A RAW file's sensor data, or a rendered picture. Both have an `info` and a `size`."""


@contextmanager
def opened(path: str | os.PathLike[str], *, threads: int = 1) -> Iterator[Source]:
    """A file to read in this process. Whatever goes wrong is told in one line that names it."""
    try:
        with one_line_errors(), open_source(Path(path), threads=threads) as source:
            yield source
    except TruewhiteError as error:
        error.args = (f"{os.fspath(path)}: {error}",)
        raise


def read_photo(source: Source) -> Photo:
    """The file's first picture, or its sensor data."""
    photo: Photo = module_for(source).read(source)
    return photo


def read_with_camera(source: Source) -> Photo:
    return with_camera(read_photo(source), source)


def with_camera(photo: Photo, source: Source) -> Photo:
    """The photo with its camera, time and settings. It is a step of its own because exiv2 is slow to load."""
    if photo.capture.camera:
        return photo
    return replace(photo, capture=metadata.camera.read_capture(source.data))
