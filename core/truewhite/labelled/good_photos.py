"""A folder of photos whose colour is right. It needs no table, as the light of each is white."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from truewhite.batch.inputs import find_photos
from truewhite.color import Array
from truewhite.errors import TruewhiteError
from truewhite.estimation.thumbnail import thumbnail_and_sample
from truewhite.formats.file_types import SUFFIXES
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.reading import opened, read_photo
from truewhite.labelled.sets import reader_count, tables_in

MOST_PHOTOS = 20_000


def is_folder_of_photos(path: Path) -> bool:
    return os.path.isdir(path) and not tables_in(path)


def read_good_photos(folders: Sequence[Path]) -> Iterator[Array | TruewhiteError]:
    """Each rendered picture's thumbnail in 8-bit sRGB, or the error that it gave."""
    found, others = find_photos(folders)
    yield from (TruewhiteError(f"{each.path}: {each.message}") for each in others if each.status == "failed")
    paths = [photo.path for photo in found if photo.path.suffix.lower() not in SUFFIXES["raw"]]
    if len(paths) > MOST_PHOTOS:
        raise TruewhiteError(f"found {len(paths):,} photos; train on at most {MOST_PHOTOS:,}")
    readers = ThreadPoolExecutor(reader_count())
    try:
        yield from readers.map(_thumbnail, paths)
    finally:
        readers.shutdown(cancel_futures=True)


def _thumbnail(path: Path) -> Array | TruewhiteError:
    try:
        with opened(path) as source:
            if isinstance(picture := read_photo(source), Raw):
                raise TruewhiteError("it is a RAW file, which has no finished colour to learn from")
            return np.asarray(np.rint(255 * thumbnail_and_sample(picture)[0]), np.uint8)
    except TruewhiteError as error:
        return error
