"""The record inside each output that says what it was made from, so that a rerun knows it.

It sits where editors drop it: in a JPEG APP15 segment, in a PNG chunk marked unsafe to copy, or after the
end of a TIFF. An output that someone has worked on is then no longer taken for ours.
"""

import hashlib
import json
import os
import unicodedata
from dataclasses import asdict, dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from truewhite.errors import TruewhiteError
from truewhite.files import segments
from truewhite.files.kinds import JPEG_START, PNG_START
from truewhite.files.source import Buffer
from truewhite.settings import Settings

VERSION = 1
PREFIX = b"Truewhite\0"
PNG_CHUNK = b"trWB"
_TAIL = 2048
_RAW_ONLY = ("format", "space", "exposure")


@dataclass(frozen=True)
class Stamp:
    source: str  # a digest of the original's name and size, so that a shared copy gives neither away
    modified: int  # the original's time, in seconds
    settings: dict[str, Any]  # those that bear on the file and are not at their defaults

    def __bytes__(self) -> bytes:
        return PREFIX + json.dumps({"version": VERSION, **asdict(self)}).encode()


def source_digest(path: Path, size: int) -> str:
    name = unicodedata.normalize("NFC", path.name)
    return hashlib.sha256(os.fsencode(f"{name}/{size}")).hexdigest()[:24]


def make_stamp(path: Path, settings: Settings, is_raw: bool) -> Stamp:
    status, defaults = path.stat(), asdict(Settings())
    chosen = {
        k: v for k, v in asdict(settings).items() if v != defaults[k] and (is_raw or k not in _RAW_ONLY)
    }
    return Stamp(source_digest(path, status.st_size), int(status.st_mtime), json.loads(json.dumps(chosen)))


def read_stamp(data: Buffer) -> Stamp | None:
    try:
        if data[:3] == JPEG_START:
            header = takewhile(lambda s: s.marker != segments.START_OF_SCAN, segments.jpeg_segments(data))
            text = b"".join(
                s.body for s in header if s.marker == segments.APP15 and s.body.startswith(PREFIX)
            )
        elif data[:8] == PNG_START:
            chunks = takewhile(lambda chunk: chunk[0] != b"IDAT", segments.png_chunks(data))
            text = b"".join(data[body] for name, body in chunks if name == PNG_CHUNK)
        else:
            text = bytes(data[-_TAIL:])
        record = json.loads(text.rsplit(PREFIX, 1)[1])
        return Stamp(str(record["source"]), int(record["modified"]), dict(record["settings"]))
    except (TruewhiteError, ValueError, LookupError, TypeError):
        return None
