"""What the panel has done to each photo: to tell its steps from the user's, and to take a run back."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from truewhite.editors.darktable.steps import Step
from truewhite.errors import TruewhiteError

NAME = "truewhite.db"
_VERSION = 1
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS changes (
        library BLOB, run REAL, image INTEGER, path BLOB, details BLOB, is_closed INTEGER
    );
    CREATE INDEX IF NOT EXISTS by_image ON changes (image);
    CREATE INDEX IF NOT EXISTS by_path ON changes (path);
    PRAGMA user_version = {_VERSION};
"""


@dataclass(frozen=True)
class Change:
    """What one run did to one photo."""

    before: list[Step]  # the modules that it set; where one had no step, a guess with `is_default`
    after: list[Step]  # those modules as darktable then stored them
    fingerprint: str  # of the white balance that it left
    last_edit: int | None  # darktable's timestamp of this change
    had_history: bool
    tags: list[str]  # those of ours that the photo had before


class Journal:
    """The changes to the photos of one library. Each is on disk as soon as it is added."""

    def __init__(self, folder: Path, library: Path) -> None:
        self._path, self._library, self._run = folder / NAME, os.fsencode(library.resolve()), time.time()
        with self._opened() as database:
            if database.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
                raise TruewhiteError(f"{self._path} is from a newer Truewhite; update this one")
            database.executescript(_SCHEMA)  # a write, so a run that could not be recorded does not start

    def add(self, image: int, path: Path, change: Change) -> None:
        details = zlib.compress(json.dumps(asdict(change), default=bytes.hex).encode())
        row = (self._library, self._run, image, os.fsencode(path), details)
        self._ask("INSERT INTO changes VALUES (?, ?, ?, ?, ?, 0)", *row)

    def fingerprints(self, image: int, path: Path) -> list[str]:
        """The white balances that count as ours: the last that we set, or for a new duplicate, its file's."""
        own = self._ask(
            "SELECT details, path FROM changes WHERE image = ? AND library = ? ORDER BY rowid",
            image,
            self._library,
        )
        rows = [row for row in own if Path(os.fsdecode(row[1])).name == path.name][-1:]  # it may have moved
        rows = rows or self._ask("SELECT details FROM changes WHERE path = ?", os.fsencode(path))
        return [_change(row[0]).fingerprint for row in rows]

    def last_run(self) -> tuple[float, list[int]]:
        """When the last run that can be taken back began, and the numbers of the photos that it changed."""
        rows = self._ask(
            "SELECT run, image FROM changes WHERE library = ?1 AND NOT is_closed AND run = "
            "(SELECT run FROM changes WHERE library = ?1 AND NOT is_closed ORDER BY rowid DESC LIMIT 1)",
            self._library,
        )
        return rows[0][0] if rows else 0, [image for _, image in rows]

    def change(self, run: float, image: int) -> tuple[Path, Change]:
        """A photo's path, and what a run did to it."""
        path, details = self._ask(
            "SELECT path, details FROM changes WHERE run = ? AND image = ?", run, image
        )[0]
        return Path(os.fsdecode(path)), _change(details)

    def remove(self, run: float, image: int) -> None:
        """Forget a change that has been taken back."""
        self._ask("DELETE FROM changes WHERE run = ? AND image = ?", run, image)

    def close_change(self, run: float, image: int) -> None:
        """Give up taking back a change. It is remembered, since what the user made of it stays theirs."""
        self._ask("UPDATE changes SET is_closed = 1 WHERE run = ? AND image = ?", run, image)

    def _ask(self, query: str, *values: object) -> list[Any]:
        with self._opened() as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, isolation_level=None)) as database:
                yield database
        except sqlite3.Error as error:
            raise TruewhiteError(f"{self._path}: {error}") from error


def _change(details: bytes) -> Change:
    fields = json.loads(zlib.decompress(details))
    for name in ("before", "after"):
        fields[name] = [
            Step(**step | {key: bytes.fromhex(step[key]) for key in ("parameters", "blend")})
            for step in fields[name]
        ]
    return Change(**fields)
