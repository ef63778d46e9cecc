"""The photos of a review, and telling the page what is new about them."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from truewhite.batch.batch import Batch
from truewhite.batch.jobs import Job
from truewhite.batch.planning import find_originals
from truewhite.batch.shoots.rows import Row, capture_order, names_of
from truewhite.errors import TruewhiteError, UsageError
from truewhite.reviewing.photos import ReviewedPhoto, state_of

MAX_PHOTOS = 20_000


class Shoot:
    """Hold its `lock` to change a photo, and then `publish` that."""

    def __init__(self, paths: Sequence[Path], output: Path | None, batch: Batch) -> None:
        self.paths, self.batch = paths, batch
        self.inputs, _, others = find_originals(paths, output)
        if not (self.inputs or others):
            raise TruewhiteError("found no photos that Truewhite can read")
        if len(self.inputs) > MAX_PHOTOS:
            raise UsageError(f"a review holds at most {MAX_PHOTOS:,} photos")
        # A series is settled once all its photos are read. Until then, each shows its own light.
        alone = replace(batch, shoot=replace(batch.shoot, series=None))
        plan = [*alone.share_light([batch.job(photo.path) for photo in self.inputs]), *others]
        self.title, names = names_of([item.path for item in plan])
        self.photos = [
            ReviewedPhoto(number, name, item, file_state=state_of(item.path))
            if isinstance(item, Job)
            else ReviewedPhoto(number, name, batch.job(item.path), item, is_left_out=True)
            for number, (name, item) in enumerate(zip(names, plan, strict=True))
        ]
        self.lock = threading.RLock()
        self._version, self._rows = 0, dict[int, tuple[int, Row]]()
        self.sort()
        self.publish(self.photos)

    def sort(self) -> None:
        """By the capture times that are known."""
        with self.lock:
            self._version += 1
            paths, times = zip(*((photo.path, photo.time) for photo in self.photos), strict=True)
            self._sorted_at, self.order = self._version, capture_order(paths, times)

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
                "order": self.order if self._sorted_at > since else None,
            }
