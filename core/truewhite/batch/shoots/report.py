"""One self-contained page to check a shoot on."""

import math
import os
import re
import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from truewhite.batch.result import Result
from truewhite.batch.shoots.rows import capture_order, names_of, row_of
from truewhite.errors import UsageError
from truewhite.page import assemble_page
from truewhite.storage.outputs import write_output

MAX_PHOTOS = 10_000
_MARK = b'<meta name="generator" content="Truewhite report 1">'
_SEPARATOR, _BEFORE_A_PATH = re.compile(r"[/\\]"), re.compile("[ ('\"]")


def check_report(path: Path, photos: int) -> None:
    """Before the work starts. Only an earlier report is ever replaced."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError("the report's name must end in .html")
    if photos > MAX_PHOTOS:
        raise UsageError(f"a report holds at most {MAX_PHOTOS:,} photos")
    if os.path.lexists(path) and not _is_report(path):
        raise UsageError(f"{path} exists and is not a Truewhite report; choose another name")


def _is_report(path: Path) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return _MARK in file.read(500)


def preview_side(photos: int) -> int:
    """As large as keeps the page small enough to send."""
    return min(max(round(8000 / math.sqrt(photos or 1)), 360), 1280)


def write_report(results: Sequence[Result], path: Path) -> None:
    """The page may be passed on, so it does not tell where the shoot is kept."""
    paths = [result.path for result in results]
    times = [result.correction.info.time if result.correction else None for result in results]
    photos = [
        row_of(replace(result, message=result.message and _without_folders(result.message)))
        | {"id": number, "name": name, "previews": result.previews}
        for number, (result, name) in enumerate(zip(results, names_of(paths)[1], strict=True))
    ]
    page = assemble_page(secrets.token_urlsafe(), {"photos": photos, "order": capture_order(paths, times)})
    write_output(path, page.encode(), overwrite=_is_report(path))


def _without_folders(message: str) -> str:
    """Messages name outputs, tables and models. Their folders may hold spaces, so the disk is asked."""
    start = 0
    while start < len(message):
        ends = [found.end() for found in _SEPARATOR.finditer(message, start)]
        if end := next((end for end in reversed(ends) if os.path.isdir(message[start:end])), None):
            message = message[:start] + message[end:]
        start = found.end() if (found := _BEFORE_A_PATH.search(message, start)) else len(message)
    return message
