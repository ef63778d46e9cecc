"""The pictures that the page shows. Each is what `apply` makes of the photo, or of a small copy of it."""

import threading
from collections import OrderedDict
from concurrent.futures import Future
from dataclasses import replace
from typing import NamedTuple

from truewhite.batch.result import Result
from truewhite.batch.viewing import Viewing
from truewhite.correction.correction import Correction
from truewhite.correction.options import Rendering
from truewhite.correction.preview import Preview, render_preview
from truewhite.correction.shrinking import as_photo, reduced
from truewhite.correction.small_copy import SmallCopy
from truewhite.errors import TruewhiteError
from truewhite.reviewing.photos import ReviewedPhoto
from truewhite.reviewing.reading import Reading
from truewhite.storage.decisions import Decision

_KEPT_PIXELS, _FEWEST_KEPT = 20_000_000, 4  # of large copies, at 6 bytes each
_DRAFT_SIDE = 800


class Large(NamedTuple):
    copy: SmallCopy
    draft: SmallCopy  # for while a slider moves
    alternatives: tuple[tuple[str, Correction], ...]


class Pictures:
    def __init__(self, reading: Reading, rendering: Rendering) -> None:
        self._reading, self._rendering, self._lock = reading, rendering, threading.Lock()
        self._large: OrderedDict[tuple[int, int, int], Future[Large]] = OrderedDict()

    def thumbnail(self, photo: ReviewedPhoto, decision: Decision, look: str) -> bytes:
        correction = photo.corrected_by(decision)
        assert photo.thumbnail
        return self._render(photo.thumbnail, correction, look).as_jpeg(92)

    def large(self, photo: ReviewedPhoto, decision: Decision, side: int, look: str) -> bytes:
        return self._render(self.open(photo, side).copy, photo.corrected_by(decision), look).as_png()

    def draft(self, photo: ReviewedPhoto, decision: Decision, side: int, look: str) -> bytes:
        return self._render(self.open(photo, side).draft, photo.corrected_by(decision), look).as_png()

    def full(self, photo: ReviewedPhoto, decision: Decision, look: str) -> bytes:
        job = replace(photo.job, decision=decision, rendering=replace(self._rendering, look=look))
        answer = self._reading.readers.view_now(Viewing(job, "full"))
        if isinstance(answer, Result):
            raise TruewhiteError(f"{photo.name}: {answer.message}")
        return bytes(answer.full)

    def open(self, photo: ReviewedPhoto, side: int) -> Large:
        """The photo is read once, however many requests wait for it."""
        key, new = (photo.number, photo.revision, side), Future[Large]()
        with self._lock:
            large = self._large.setdefault(key, new)
            self._large.move_to_end(key)
            while len(self._large) > max(_FEWEST_KEPT, _KEPT_PIXELS / (0.7 * side**2)):
                self._large.popitem(last=False)
        if large is new:
            try:
                view = self._reading.view_large(photo, side)
                assert view.large
                large.set_result(Large(view.large, reduced(view.large, _DRAFT_SIDE), view.alternatives))
            except Exception as error:
                large.set_exception(error)
                with self._lock:
                    self._large.pop(key, None)
        return large.result()

    def _render(self, copy: SmallCopy, correction: Correction, look: str) -> Preview:
        return render_preview(as_photo(copy), correction, replace(self._rendering, look=look))
