"""Correcting one photo in the caller's process."""

import io
from dataclasses import replace
from typing import Unpack

import numpy as np

from truewhite.api.arguments import PhotoOptions, checks_arguments, path_of
from truewhite.api.estimating import photo_and_correction
from truewhite.api.reading import PhotoLike, opened_photo
from truewhite.batch import shoots
from truewhite.batch.batch import Batch
from truewhite.batch.copies import write_copy
from truewhite.batch.workers.machine import threads_for_one
from truewhite.checks import PathLike, as_path
from truewhite.color import Array
from truewhite.correction.apply import apply as apply_in_place
from truewhite.correction.correction import Correction
from truewhite.correction.decide import convert_correction
from truewhite.correction.options import Rendering
from truewhite.errors import UsageError
from truewhite.formats.picture import Picture
from truewhite.formats.reading import Photo, opened
from truewhite.storage.record import write_checksum


@checks_arguments()
def apply(
    photo: PhotoLike,
    correction: Correction,
    *,
    space: str = "srgb",
    exposure: float = 0.0,
    look: str = "plain",
) -> Array:
    """A photo's pixels with a correction applied. The photo itself is not changed.

    Args:
        photo: A path, an array of (height, width, 3 or 4) as `read` takes it, or what `read` returned.
        correction: From `find_correction`. If it is another photo's, its light is converted for this one.
        space: For a RAW file: a name in `SPACES`.
        exposure: For a RAW file: in stops.
        look: For a RAW file: "plain", or "camera" for the tones and colours of its embedded preview.

    Returns:
        The upright pixels, (height, width, 3 or more). A rendered picture keeps its type and its colour
        space. A RAW file gives uint16.

    >>> import truewhite
    >>> photo = truewhite.read("sample_images/astronaut_tungsten.dng")
    >>> pixels = truewhite.apply(photo, truewhite.find_correction(photo).scaled(0.8))
    >>> pixels.shape, pixels.dtype.name
    ((512, 512, 3), 'uint16')
    """
    rendering = Rendering(space=space, exposure=exposure, look=look)
    if not isinstance(correction, Correction):
        raise UsageError("correction must be what find_correction returns")
    with opened_photo(photo, look=look) as read:
        return _pixels(
            read, convert_correction(correction, read.info), rendering, must_copy=not path_of(photo)
        )


@checks_arguments(PhotoOptions)
def correct_to_bytes(path: PathLike, **options: Unpack[PhotoOptions]) -> bytes:
    """The content of the file that `correct` would write for this one, with its metadata.

    Args:
        path: A photo's file.
        options: See `PhotoOptions`.

    >>> import io, PIL.Image, truewhite
    >>> jpeg = truewhite.correct_to_bytes("sample_images/astronaut_tungsten.dng", format="jpeg")
    >>> PIL.Image.open(io.BytesIO(jpeg)).format
    'JPEG'
    """
    batch, path, out = Batch.of(options), as_path("a photo", path), io.BytesIO()
    reference = batch.reference_for_one_photo()
    assigned = reference and shoots.reference.light_for(path, reference)
    job = batch.job(path, assigned=assigned, decision=batch.decision_on(path))
    with opened(path, threads=threads_for_one()) as source:
        write_copy(source, job, out)
        write_checksum(out)
    return out.getvalue()


def corrected_pixels(photo: PhotoLike, batch: Batch) -> Array:
    """What `correct` returns when it has no output."""
    with photo_and_correction(photo, batch) as (read, correction):
        return _pixels(
            read, correction, replace(batch.rendering, format="tiff"), must_copy=not path_of(photo)
        )


def _pixels(photo: Photo, correction: Correction, rendering: Rendering, must_copy: bool) -> Array:
    if must_copy and isinstance(photo, Picture):
        photo = replace(photo, pixels=photo.pixels.copy())
    return np.ascontiguousarray(
        apply_in_place(photo, correction, rendering, threads_for_one()).upright().stored()
    )
