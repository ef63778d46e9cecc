"""The photos of a review: reading them, those on screen first, and telling the page what is new."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from truewhite.batch.batch import Batch
from truewhite.batch.jobs import Job
from truewhite.batch.planning import find_originals
from truewhite.batch.result import Result
from truewhite.batch.shoots.rows import Row, capture_order, names_of
from truewhite.batch.shoots.series import assign_series
from truewhite.batch.viewing import View, Viewing
from truewhite.correction.decide import decide
from truewhite.correction.options import NEUTRAL
from truewhite.correction.taste import adjust_to_taste
from truewhite.errors import TruewhiteError, UsageError, one_line_errors
from truewhite.reviewing.photos import ReviewedPhoto
from truewhite.reviewing.readers import Readers, Urgency

MAX_PHOTOS = 20_000
_SORTED_AT_ONCE = 500  # with more photos, the first pictures do not wait for all the capture times
_GROWTH = 1.25  # of the photos that are read, after which they are grouped again


class Shoot:
    def __init__(self, paths: Sequence[Path], output: Path | None, batch: Batch) -> None:
        self.paths, self.batch = paths, batch
        self.inputs, _, others = find_originals(paths, output)
        if not (self.inputs or others):
            raise TruewhiteError("found no RAW, TIFF, JPEG or PNG files")
        if len(self.inputs) > MAX_PHOTOS:
            raise UsageError(f"a review holds at most {MAX_PHOTOS:,} photos")
        # A series is settled once all its photos are read. Until then, each shows its own light.
        alone = replace(batch, shoot=replace(batch.shoot, series=None))
        plan = [*alone.share_light([batch.job(photo.path) for photo in self.inputs]), *others]
        self.title, names = names_of([item.path for item in plan])
        self.photos = [
            ReviewedPhoto(number, name, item)
            if isinstance(item, Job)
            else ReviewedPhoto(number, name, batch.job(item.path), item)
            for number, (name, item) in enumerate(zip(names, plan, strict=True))
        ]
        self.lock = threading.RLock()
        self.is_settled = threading.Event()  # all are read and grouped
        self.readers = Readers(len(self.inputs), batch.resources)
        self._version, self._rows = 0, dict[int, tuple[int, Row]]()
        self._unread = self._untimed = sum(not photo.result for photo in self.photos)
        self._grouped, self._screens = 0, count()
        self._sort()

    def start(self) -> None:
        self.publish(self.photos)
        unread = [self.photos[number] for number in self._order[1] if not self.photos[number].result]
        for photo in self.photos:
            if photo.result:
                photo.is_read.set()
        if not unread:
            self.is_settled.set()
        urgency = Urgency.WAITED_FOR if len(unread) <= _SORTED_AT_ONCE else Urgency.SOON
        for photo in unread:
            self.readers.add(partial(self._read_time, photo), urgency)

    def read_first(self, photos: Iterable[ReviewedPhoto]) -> None:
        """Before those that were asked for earlier: the user has scrolled on."""
        screen = next(self._screens)
        for photo in photos:
            if not photo.is_read.is_set():
                self.readers.add(partial(self._read, photo), Urgency.ON_SCREEN, screen)

    def view_large(self, photo: ReviewedPhoto, side: int) -> View:
        answer = self.readers.view_now(
            Viewing(photo.job if photo.result else self._first_job(photo), "large", side)
        )
        self._take(photo, answer)
        if isinstance(answer, Result):
            raise TruewhiteError(f"{photo.name}: {answer.message}")
        return answer

    def publish(self, photos: Iterable[ReviewedPhoto]) -> None:
        with self.lock:
            self._version += 1
            self._rows |= {photo.number: (self._version, photo.row()) for photo in photos}

    def news(self, since: int) -> Row:
        """What has changed after that version."""
        with self.lock:
            return {
                "version": self._version,
                "title": self.title,
                "photos": [row for version, row in self._rows.values() if version > since],
                "order": self._order[1] if self._order[0] > since else None,
                "unread": self._unread,
                "isSettled": self.is_settled.is_set(),
            }

    def close(self) -> None:
        self.readers.close()
        for photo in self.photos:
            photo.is_read.set()
        self.is_settled.set()

    def _sort(self) -> None:
        self._version += 1
        paths, times = zip(*((photo.path, photo.time) for photo in self.photos), strict=True)
        self._order = self._version, capture_order(paths, times)

    def _read_time(self, photo: ReviewedPhoto) -> None:
        answer = self.readers.view(Viewing(photo.job, "time"))
        with self.lock:
            photo.time = answer.time if isinstance(answer, View) else None
            self._untimed -= 1
            if not self._untimed:
                self._sort()
                for number in self._order[1]:
                    self.readers.add(partial(self._read, self.photos[number]), Urgency.SOME_TIME)

    def _first_job(self, photo: ReviewedPhoto) -> Job:
        return replace(photo.job, taste=NEUTRAL) if self.batch.shoot.series else photo.job

    def _read(self, photo: ReviewedPhoto) -> None:
        with self.lock:
            if photo.is_being_read or photo.result:
                return
            photo.is_being_read = True
        self._take(photo, self.readers.view(Viewing(self._first_job(photo), "thumbnail")))

    def _take(self, photo: ReviewedPhoto, answer: View | Result) -> None:
        with self.lock:
            if photo.result:
                return
            try:
                with one_line_errors():
                    self._fill_in(photo, answer)
            except TruewhiteError as error:
                photo.result = Result(photo.path, "failed", message=str(error))
            self._unread -= 1
            self.publish([photo])
            photo.is_read.set()
            read = [each for each in self.photos if each.proposed]
            is_last = not self._unread
            if not (is_last or len(read) > _GROWTH * self._grouped):
                return
            self._grouped = len(read)
        try:
            self._group(read, is_last)
        finally:
            if is_last:
                self.is_settled.set()

    def _fill_in(self, photo: ReviewedPhoto, answer: View | Result) -> None:
        if isinstance(answer, Result):
            photo.result = answer
            return
        photo.result, photo.size, photo.thumbnail = answer.result, answer.size, answer.thumbnail
        assert photo.result and photo.result.correction
        found = photo.result.correction
        photo.propose(adjust_to_taste(found, photo.job.taste) if self.batch.shoot.series else found)

    def _group(self, photos: list[ReviewedPhoto], is_last: bool) -> None:
        """Without a series, the groups only say where a correction can be copied to."""
        series, taste = self.batch.shoot.series, self.batch.taste
        lights = assign_series([photo.result for photo in photos if photo.result], series or "auto", taste)
        for photo in photos:
            with self.lock:
                if len(photos) < self._grouped:  # a later grouping has begun
                    return
                light = lights.get(photo.path)
                group, photo.group = photo.group, light.group if light else None
                if series and is_last and light and photo.proposed:
                    photo.job = replace(photo.job, assigned=light)
                    self._propose_shared(photo)
                if photo.group != group or (series and is_last):
                    self.publish([photo])

    def _propose_shared(self, photo: ReviewedPhoto) -> None:
        assert photo.job.assigned and photo.proposed
        try:
            photo.propose(decide(photo.job.assigned, photo.proposed.info, photo.job.taste))
        except TruewhiteError as error:
            photo.result, photo.proposed, photo.proposal = (
                Result(photo.path, "failed", message=str(error)),
                None,
                None,
            )
