"""Writing one photo's corrected copy."""

from collections.abc import Callable
from dataclasses import replace
from typing import BinaryIO, NamedTuple

from truewhite import formats
from truewhite.batch.jobs import Job
from truewhite.batch.provenance import make_record
from truewhite.color.look import STANDARD_LOOK
from truewhite.color.spaces import SPACES
from truewhite.correction.apply import apply
from truewhite.correction.camera_look import with_look
from truewhite.correction.correction import Correction
from truewhite.correction.decide import measure_and_decide
from truewhite.estimation.measure import read_to_measure
from truewhite.formats import icc
from truewhite.formats.file_types import module_for, type_of, type_of_copy
from truewhite.formats.picture import Picture
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.reading import Photo
from truewhite.formats.source import Source

Watcher = Callable[[Photo, Correction], None]
"""Shown each photo and its correction, before the photo is changed."""


class Copy(NamedTuple):
    correction: Correction  # of the first picture, in a file that has several
    notes: list[str]
    unchanged: bool = False  # the pixels were copied as they are


def write_copy(source: Source, job: Job, out: BinaryIO, watch: Watcher | None = None) -> Copy:
    decisions = iter([job.decision])  # a review shows only the first page

    def correction_for(photo: Photo) -> Correction:
        correction = measure_and_decide(photo, job.finding, job.taste, next(decisions, None) or job.assigned)
        if watch:
            watch(photo, correction)
        return correction

    original = type_of(source.path, source.data)
    format_ = type_of_copy(original, job.rendering.format)
    if format_ == original:
        return _write_recolored(source, job, out, correction_for)
    write = _write_developed if original == "raw" else _write_converted
    return write(source, job, format_, out, correction_for)


def _write_developed(
    source: Source, job: Job, format_: str, out: BinaryIO, correction_for: Callable[[Photo], Correction]
) -> Copy:
    raw, rendering = read_to_measure(source, job.finding), job.rendering
    raw = with_look(raw, source, rendering.look)
    assert isinstance(raw, Raw)
    correction = correction_for(raw)
    pixels = apply(raw, correction, rendering, source.threads).pixels
    notes = raw.opcodes.notes
    if rendering.look == "camera" and raw.look is STANDARD_LOOK:
        notes.append("it has no preview that could be matched, so it got the standard look")
    del raw  # frees the sensor data before the picture is coded
    record = bytes(make_record(source, job, used_auto=correction.estimate.method == "auto"))
    profile = icc.write_profile(SPACES[rendering.space])
    notes += formats.developed.write(source, pixels, profile, format_, out, record)
    return Copy(correction, notes)


def _write_converted(
    source: Source, job: Job, format_: str, out: BinaryIO, correction_for: Callable[[Photo], Correction]
) -> Copy:
    photo = read_to_measure(source, job.finding)
    correction = correction_for(photo)
    picture, record = apply(photo, correction, threads=source.threads), bytes(make_record(source, job))
    return Copy(correction, formats.conversion.write(source, picture, format_, out, record))


def _write_recolored(
    source: Source, job: Job, out: BinaryIO, correction_for: Callable[[Photo], Correction]
) -> Copy:
    """Each page gets its own correction, and an embedded preview gets that of the page before it."""
    pages: list[Correction] = []
    orientation, is_wide = 1, True  # of the last page, as it is stored

    def recolor(picture: Picture) -> bool:
        nonlocal orientation, is_wide
        height, width = picture.shape
        if not picture.is_preview:
            pages.append(correction_for(picture))
            orientation, is_wide = picture.orientation, width >= height
        elif is_wide == (width >= height):  # or else it is upright already; a map of two lights must know
            picture = replace(picture, orientation=orientation)
        if not pages or pages[-1].does_nothing:
            return False
        apply(picture, pages[-1], threads=source.threads)
        return True

    notes = module_for(source).rewrite(source, out, recolor, bytes(make_record(source, job)))
    notes += [f"page {n}: {page.estimate.note}" for n, page in enumerate(pages[1:], 2) if page.estimate.note]
    return Copy(pages[0], notes, unchanged=all(page.does_nothing for page in pages))
