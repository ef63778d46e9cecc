"""The record inside each output that says what it was made from, so that a rerun knows it.

An output that someone has worked on must not be taken for ours. Editors drop a PNG chunk marked unsafe
to copy, and bytes after the end of a TIFF. Some keep a JPEG's segments, so there the record also counts
the bytes that follow it.
"""

import hashlib
import json
import os
import unicodedata
from dataclasses import asdict, dataclass
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from truewhite.errors import TruewhiteError
from truewhite.files import segments
from truewhite.files.cameras import cameras_for
from truewhite.files.kinds import JPEG_START, PNG_START
from truewhite.files.source import Buffer, Source
from truewhite.settings import Settings

VERSION = 1
PREFIX = b"Truewhite\0"
PNG_CHUNK = b"trWB"
_TAIL = 2048
_PIECES, _PIECE_SIZE = 8, 4096
_RAW_ONLY = ("format", "space", "exposure", "calibration")


@dataclass(frozen=True)
class Stamp:
    source: str  # a digest, so that a shared copy does not give the original's name away
    modified: int  # the original's time, in seconds
    settings: dict[str, Any]  # those that bear on the file and are not at their defaults

    def __bytes__(self) -> bytes:
        return PREFIX + json.dumps({"version": VERSION, **asdict(self)}).encode()


def source_digest(source: Source) -> str:
    """Uncompressed scans share their size and often their name, so pieces of the content count too."""
    size = len(source.data)
    digest = hashlib.sha256(os.fsencode(f"{unicodedata.normalize('NFC', source.path.name)}/{size}"))
    for start in (size * piece // _PIECES for piece in range(_PIECES)):
        source.file.seek(start)
        digest.update(source.file.read(_PIECE_SIZE))
    return digest.hexdigest()[:24]


def make_stamp(path: Path, digest: str, settings: Settings, is_raw: bool) -> Stamp:
    defaults = asdict(Settings())
    chosen = {
        k: v for k, v in asdict(settings).items() if v != defaults[k] and (is_raw or k not in _RAW_ONLY)
    }
    chosen.pop("cameras", None)
    if settings.model:  # by content: it may be trained anew, and its path is private
        chosen["model"] = _digest_of(Path(settings.model), Path(settings.model).stat().st_mtime_ns)
    if given := settings.given:  # with other neighbours, the same series gives another light
        xy = given.applied or (given.light if is_raw and given.light else given.cast)
        chosen["given"] = [given.method, *(round(value, 5) for value in xy or ())]
    elif is_raw and (cameras := cameras_for(settings)):
        chosen["calibration"] = hashlib.sha256(repr(cameras).encode()).hexdigest()[:12]
    return Stamp(digest, int(path.stat().st_mtime), json.loads(json.dumps(chosen)))


@lru_cache(maxsize=1)
def _digest_of(model: Path, modified: int) -> str:
    return hashlib.sha256(model.read_bytes()).hexdigest()[:12]


def read_stamp(data: Buffer) -> Stamp | None:
    try:
        if data[:3] == JPEG_START:
            header = segments.jpeg_header(data)
            ours = [s for s in header if s.marker == segments.APP15 and s.body.startswith(PREFIX)][-1]
            text, _, following = ours.body.rpartition(b"\n")
            if ours.start + len(bytes(ours)) + int(following) != len(data):
                return None
        elif data[:8] == PNG_START:
            chunks = takewhile(lambda chunk: chunk[0] != b"IDAT", segments.png_chunks(data))
            text = b"".join(data[body] for name, body in chunks if name == PNG_CHUNK)
        else:
            text = bytes(data[-_TAIL:])
        record = json.loads(text.rsplit(PREFIX, 1)[1])
        return Stamp(str(record["source"]), int(record["modified"]), dict(record["settings"]))
    except (TruewhiteError, ValueError, LookupError, TypeError):
        return None
