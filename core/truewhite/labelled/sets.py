"""A labelled set is a CSV of lights, beside either the photos it names or one stack of their thumbnails."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from unicodedata import normalize

import numpy as np
import tifffile

from truewhite.batch.inputs import find_photos
from truewhite.batch.workers.machine import core_count
from truewhite.color import Array
from truewhite.color.camera_matrices import CameraMatrices
from truewhite.errors import TruewhiteError
from truewhite.estimation.raw_thumbnail import sample_with_thumbnail
from truewhite.estimation.sample import Sample, sample_grid
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.info import PhotoInfo
from truewhite.formats.raw.sensor import unknown_camera
from truewhite.formats.reading import opened, read_with_camera
from truewhite.storage.tables.table import PHOTO_COLUMNS, Row, read_table

_COLUMNS = {
    "name": PHOTO_COLUMNS,
    "r": ("red",),
    "g": ("green",),
    "b": ("blue",),
    "camera": (),
}
_MATRICES = "camera_matrices.json"
_MOST_READERS = 4  # each holds a decoded photo
_Read = tuple[str, Sample]  # the camera that the file names, and its sample


@dataclass(frozen=True, eq=False)
class LabelledPhoto:
    name: str
    camera: str
    sample: Sample
    light: Array  # in the sample's RGB


def read_set(path: Path, with_thumbnails: bool = True) -> Iterator[LabelledPhoto | TruewhiteError]:
    """Each row's photo, or the error that it gave. `path` is the CSV file, or a folder with just one.

    Training holds all photos at once, and has no use for their finer pictures, at 0.5 MB each.
    """
    table = _only_table(path) if path.is_dir() else path
    rows = read_table(table, _COLUMNS, optional=["camera"])
    if not rows:
        raise TruewhiteError(f"{table}: no rows under the header")
    names = Counter(row.cells["name"] for row in rows)
    stack = table.with_suffix(".tif")
    has_stack = stack.is_file() and stack.name not in names and stack.stem not in names
    samples = _thumbnails(stack, rows) if has_stack else _photos(table.parent, rows)
    for row, read in zip(rows, samples, strict=True):
        try:
            if isinstance(read, TruewhiteError):
                raise read
            camera, sample = read
            if names[name := row.cells["name"]] > 1:
                raise TruewhiteError(f"{row.place}: {name!r} is in more than one row")
            camera = camera or row.cells["camera"]
            thumbnail = sample.thumbnail if with_thumbnails else None
            sample = replace(sample, info=replace(sample.info, camera=camera), thumbnail=thumbnail)
            yield LabelledPhoto(name, camera, sample, _light(row))
        except TruewhiteError as error:
            yield error


def sample_thumbnail(thumbnail: Array, matrices: CameraMatrices) -> Sample:
    """The sample of a small linear picture that was scaled to a maximum of 1."""

    def read(rows: Array, columns: Array) -> tuple[Array, Array]:
        values = thumbnail[rows[:, None], columns]
        return values, values.max(axis=-1) > 0.98  # the white level is lost, so the top counts as clipped

    rgb, usable = sample_grid(read, range(thumbnail.shape[0]), range(thumbnail.shape[1]))
    return Sample(rgb.astype(np.float32), usable, PhotoInfo.of(matrices))


def tables_in(folder: Path) -> list[Path]:
    return [path for path in folder.glob("[!.]*") if path.suffix.lower() == ".csv"]


def reader_count() -> int:
    return min(core_count(), _MOST_READERS)


def _only_table(folder: Path) -> Path:
    tables = tables_in(folder)
    if len(tables) != 1:
        raise TruewhiteError(f"{folder}: holds {len(tables)} CSV files; give the one that lists the lights")
    return tables[0]


def _light(row: Row) -> Array:
    light = np.array([row.number(color) for color in "rgb"])
    if light.min() <= 0 or light.max() > 100 * light.min():
        raise TruewhiteError(f"{row.place}: r, g and b must be positive and within 100 times of each other")
    return light


def _thumbnails(stack: Path, rows: list[Row]) -> Iterator[_Read]:
    cameras, matrices = defaultdict(unknown_camera), stack.with_name(_MATRICES)
    if matrices.exists():
        with opened(matrices) as source, decoder_errors("expected JSON with a 3 x 3 matrix for each camera"):
            for camera, matrix in json.loads(bytes(source.data)).items():
                cameras[camera] = CameraMatrices((np.array(matrix, float).reshape(3, 3),))
                np.linalg.inv(cameras[camera].matrix())
    with opened(stack) as source, decoder_errors("damaged"), tifffile.TiffFile(source.file) as tiff:
        shape = tiff.series[0].shape
        if len(shape) != 4 or (shape[0], shape[3]) != (len(rows), 3):
            raise TruewhiteError(f"expected {len(rows)} RGB thumbnails, one for each row, not {shape}")
        source.reserve_for(shape[2], shape[0] * shape[1], 6)
        thumbnails = tiff.asarray()
    for row, thumbnail in zip(rows, thumbnails, strict=True):
        yield "", sample_thumbnail((thumbnail / np.float32(1023)) ** 2, cameras[row.cells["camera"]])


def _photos(folder: Path, rows: list[Row]) -> Iterator[_Read | TruewhiteError]:
    by_name = defaultdict(set)
    for photo in find_photos([folder])[0]:
        relative = photo.relative
        for name in (relative, relative.with_suffix(""), relative.name, relative.stem):
            by_name[_comparable(str(name))].add(photo.path)
    readers = ThreadPoolExecutor(reader_count())
    try:
        yield from readers.map(partial(_photo, folder, by_name), rows)
    finally:
        readers.shutdown(cancel_futures=True)


def _photo(folder: Path, by_name: dict[str, set[Path]], row: Row) -> _Read | TruewhiteError:
    name = row.cells["name"]
    matches = {folder / name} if os.path.isfile(folder / name) else by_name.get(_comparable(name), set())
    if len(matches) != 1:
        choices = " or ".join(sorted(str(path.relative_to(folder)) for path in matches)[:3])
        cause = f"{name!r} could be {choices}" if matches else f"no photo named {name!r} in {folder}"
        return TruewhiteError(f"{row.place}: {cause}")
    try:
        with opened(*matches) as source:
            photo = read_with_camera(source)
            return photo.info.camera, sample_with_thumbnail(photo)
    except TruewhiteError as error:
        return error


def _comparable(name: str) -> str:
    return normalize("NFKC", name).casefold().replace("\\", "/")
