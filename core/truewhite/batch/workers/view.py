"""What a worker process does for a review."""

import math

from truewhite.batch.result import Result
from truewhite.batch.viewing import THUMBNAIL_SIDE, View, Viewing
from truewhite.batch.workers.machine import threads_for_one
from truewhite.correction.alternatives import alternatives_to
from truewhite.correction.camera_look import with_look
from truewhite.correction.decide import measure_and_decide
from truewhite.correction.preview import render_preview
from truewhite.correction.shrinking import as_photo, compressed, reduced, shrink
from truewhite.estimation import model
from truewhite.estimation.measure import measure
from truewhite.estimation.options import Finding
from truewhite.estimation.signature import signature_of
from truewhite.formats import metadata
from truewhite.formats.file_types import type_of
from truewhite.formats.reading import read_with_camera
from truewhite.formats.source import Source

_MOST_PIXELS, _LONGEST_SIDE = 110_000_000, 16_000  # that browsers can be trusted to show
_MOST_IN_PNG = 12_000_000  # pixels, which it holds uncompressed


def view(source: Source, viewing: Viewing) -> View:
    job = viewing.job
    if viewing.wanted == "time":
        return View(metadata.camera.read_capture(source.data).time)
    if viewing.wanted != "full":
        model.start_loading(is_raw=type_of(source.path, source.data) == "raw")
    photo = read_with_camera(source)
    # The page may ask for either look of a small copy.
    photo = with_look(photo, source, job.rendering.look if viewing.wanted == "full" else "camera")
    correction = measure_and_decide(photo, job.finding, job.taste, job.decision or job.assigned)
    if viewing.wanted == "full":
        side = min(_LONGEST_SIDE, int(max(photo.size) * math.sqrt(_MOST_PIXELS / math.prod(photo.size))))
        photo = photo if max(photo.size) <= side else as_photo(shrink(photo, side))
        whole = render_preview(photo, correction, job.rendering, threads_for_one())
        return View(full=whole.as_png() if math.prod(photo.size) <= _MOST_IN_PNG else whole.as_jpeg(98))

    result = Result(
        job.path, "estimated", correction, message=correction.estimate.note, signature=signature_of(photo)
    )
    if viewing.wanted == "thumbnail":
        return View(photo.info.time, result, photo.size, compressed(shrink(photo, THUMBNAIL_SIDE)))
    large = shrink(photo, viewing.side)
    found = measure(
        photo, job.finding if job.finding.is_auto else Finding(calibration=job.finding.calibration)
    )
    thumbnail = compressed(reduced(large, THUMBNAIL_SIDE))
    return View(
        photo.info.time, result, photo.size, thumbnail, large, tuple(alternatives_to(correction, found))
    )
