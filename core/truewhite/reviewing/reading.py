"""Reading a review's photos, those on screen first, and finding each one's light and group."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from truewhite.batch.jobs import Job
from truewhite.batch.result import Result
from truewhite.batch.shoots.series import assign_series
from truewhite.batch.viewing import View, Viewing
from truewhite.correction.options import NEUTRAL
from truewhite.errors import TruewhiteError
from truewhite.reviewing.photos import ReviewedPhoto, state_of
from truewhite.reviewing.readers import Readers, Urgency
from truewhite.reviewing.shoot import Shoot

_SORTED_AT_ONCE = 500  # with more photos, the first pictures do not wait for all the capture times
_GROWTH = 1.25  # of the photos that are read, after which they are grouped again


class Reading:
    def __init__(self, shoot: Shoot) -> None:
        self._shoot, self._series = shoot, shoot.batch.shoot.series
        self._changed, self._is_closed = threading.Condition(shoot.lock), False
        unread = [shoot.photos[number] for number in shoot.order if not shoot.photos[number].result]
        self.unread = self._untimed = len(unread)
        self.is_settled = not unread  # all are read and grouped
        self._grouped, self._grouping, self._screens = 0, 0, count()
        self.readers = Readers(len(unread), shoot.batch.resources)
        for photo in unread[:1]:  # it is likely to stay the first, so it need not wait for the times
            self.readers.add(partial(self._read, photo), Urgency.WAITED_FOR)
        for photo in unread:
            urgency = Urgency.WAITED_FOR if len(unread) <= _SORTED_AT_ONCE else Urgency.SOON
            self.readers.add(partial(self._read_time, photo), urgency)

    def read_first(self, photos: Iterable[ReviewedPhoto]) -> None:
        """Before those that were asked for earlier: the user has scrolled on."""
        screen = next(self._screens)
        for photo in photos:
            if not photo.result:
                self.readers.add(partial(self._read, photo), Urgency.ON_SCREEN, screen)

    def wait_for(self, photos: Sequence[ReviewedPhoto]) -> None:
        self.read_first(photos)
        with self._changed:
            for photo in photos:
                while not (photo.result or self._is_closed):
                    self._changed.wait()

    def read_changed_again(self, photos: Iterable[ReviewedPhoto]) -> list[ReviewedPhoto]:
        """Returns those whose files have been edited, replaced or removed since they were read."""
        read = [photo for photo in photos if photo.result and not photo.is_left_out]
        states = [state_of(photo.path) for photo in read]
        with self._changed:
            changed = []
            for photo, state in zip(read, states, strict=True):
                if photo.result and state != photo.file_state:
                    photo.forget(state)
                    photo.job = replace(photo.job, assigned=None) if self._series else photo.job
                    self.unread, self.is_settled, self._grouping = self.unread + 1, False, self._grouping + 1
                    changed.append(photo)
        self.read_first(changed)
        return changed

    def view_large(self, photo: ReviewedPhoto, side: int) -> View:
        job = photo.job if photo.result else self._first_job(photo)
        answer = self.readers.view_now(Viewing(job, "large", side))
        self._take(photo, answer)
        if isinstance(answer, Result):
            raise TruewhiteError(f"{photo.name}: {answer.message}")
        return answer

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self.readers.close()

    def _read_time(self, photo: ReviewedPhoto) -> None:
        answer = self.readers.view(Viewing(photo.job, "time"))
        with self._changed:
            photo.time = answer.time if isinstance(answer, View) else None
            self._untimed -= 1
            if not self._untimed:
                self._shoot.sort()
                for number in self._shoot.order:
                    self.readers.add(partial(self._read, self._shoot.photos[number]), Urgency.SOME_TIME)

    def _first_job(self, photo: ReviewedPhoto) -> Job:
        """A series is worked out from the photos' own lights."""
        return replace(photo.job, taste=NEUTRAL) if self._series else photo.job

    def _read(self, photo: ReviewedPhoto) -> None:
        with self._changed:
            if photo.is_being_read or photo.result:
                return
            photo.is_being_read = True
        self._take(photo, self.readers.view(Viewing(self._first_job(photo), "thumbnail")))

    def _take(self, photo: ReviewedPhoto, answer: View | Result) -> None:
        with self._changed:
            if photo.result or self._is_closed:
                return
            photo.take(answer, needs_taste=bool(self._series))
            self.unread -= 1
            self._shoot.publish([photo])
            self._changed.notify_all()
            read = len(self._shoot.inputs) - self.unread
            if self.unread and read <= _GROWTH * self._grouped:
                return
            self._grouped, self._grouping = read, self._grouping + 1
            grouping, is_last = self._grouping, not self.unread
        self._group(grouping, is_last)

    def _group(self, grouping: int, is_last: bool) -> None:
        """Without a series, groups only say where a correction can be copied to, and need capture times."""
        photos = [
            each for each in self._shoot.photos if each.proposed and (self._series or each.proposed.info.time)
        ]
        results = [photo.result for photo in photos if photo.result]
        try:
            lights = assign_series(results, self._series or "auto", self._shoot.batch.taste)
            for photo in photos:
                with self._changed:
                    if grouping != self._grouping:  # a later one has begun
                        return
                    light, before = lights.get(photo.path), (photo.group, photo.proposal)
                    photo.group = light.group if light else None
                    if self._series and is_last and light:
                        photo.share(light)
                    if (photo.group, photo.proposal) != before:
                        self._shoot.publish([photo])
        finally:
            with self._changed:
                self.is_settled |= is_last and grouping == self._grouping
