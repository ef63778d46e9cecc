"""Correcting one photo in the caller's process."""

import io
from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np

from truewhite.api.arguments import PhotoOptions, checks_arguments, path_of
from truewhite.api.reading import PhotoLike, opened_photo
from truewhite.batch.batch import Batch
from truewhite.batch.copies import write_copy
from truewhite.batch.workers.machine import threads_for_one
from truewhite.checks import PathLike, as_path
from truewhite.color import Array
from truewhite.correction.apply import apply as apply_in_place
from truewhite.correction.assigned import light_of_reference
from truewhite.correction.correction import Correction
from truewhite.correction.decide import decide, measure_and_decide
from truewhite.correction.options import Rendering
from truewhite.errors import UsageError
from truewhite.estimation.measure import read_to_measure
from truewhite.formats.picture import Picture
from truewhite.formats.reading import Photo, opened


@checks_arguments()
def apply(photo: PhotoLike, correction: Correction, *, space: str = "srgb", exposure: float = 0.0) -> Array:
    """A photo's pixels with a correction applied. The photo itself is not changed.

    Args:
        photo: A path, an array of (height, width, 3 or 4) as `read` takes it, or what `read` returned.
        correction: From `find_correction`. If it is another photo's, its light is converted for this one.
        space: For a RAW file: a name in `SPACES`.
        exposure: For a RAW file: in stops.

    Returns:
        The upright pixels, (height, width, 3 or more). A finished picture keeps its type and its colour
        space. A RAW file gives uint16.

    >>> import truewhite
    >>> photo = truewhite.read("sample_images/astronaut_tungsten.dng")
    >>> pixels = truewhite.apply(photo, truewhite.find_correction(photo).scaled(0.8))
    >>> pixels.shape, pixels.dtype.name
    ((512, 512, 3), 'uint16')
    """
    rendering = Rendering(space=space, exposure=exposure)
    if not isinstance(correction, Correction):
        raise UsageError("correction must be what find_correction returns")
    with opened_photo(photo) as read:
        if (correction.info.is_raw, correction.info.from_xyz) != (read.info.is_raw, read.info.from_xyz):
            correction = decide(light_of_reference(correction), read.info)
        return _pixels(read, correction, rendering, is_callers=not path_of(photo))


@checks_arguments(PhotoOptions)
def correct_to_bytes(path: PathLike, **options: Unpack[PhotoOptions]) -> bytes:
    """The content of the file that `correct` would write for this one, with its metadata.

    Args:
        path: A RAW, TIFF, JPEG or PNG file.
        options: See `PhotoOptions`.

    >>> import io, PIL.Image, truewhite
    >>> jpeg = truewhite.correct_to_bytes("sample_images/astronaut_tungsten.dng", format="jpeg")
    >>> PIL.Image.open(io.BytesIO(jpeg)).format
    'JPEG'
    """
    batch, path, out = Batch.of(options), as_path("a photo", path), io.BytesIO()
    job = batch.job(path, assigned=batch.light_for_one(path))
    with opened(path, threads=threads_for_one()) as source:
        write_copy(source, job, out)
    return out.getvalue()


def corrected_pixels(photo: PhotoLike, batch: Batch) -> Array:
    """What `correct` returns when it has no output."""
    assigned = batch.light_for_one(path := path_of(photo))
    with opened_photo(photo, partial(read_to_measure, finding=batch.finding)) as read:
        correction = measure_and_decide(read, batch.finding, batch.taste, assigned)
        return _pixels(read, correction, replace(batch.rendering, format="tiff"), is_callers=not path)


def _pixels(photo: Photo, correction: Correction, rendering: Rendering, is_callers: bool) -> Array:
    if is_callers and isinstance(photo, Picture):
        photo = replace(photo, pixels=photo.pixels.copy())
    return np.ascontiguousarray(
        apply_in_place(photo, correction, rendering, threads_for_one()).upright().stored()
    )
