"""What the sidecars of all editors share: whose white balance a file holds, and writing it safely."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from truewhite.batch.inputs import real_path
from truewhite.batch.libraries import Libraries
from truewhite.batch.result import Result
from truewhite.errors import NothingToBalance, TruewhiteError
from truewhite.storage.atomic import remove_abandoned_parts, rewrite

if TYPE_CHECKING:
    from truewhite.editors.white_balance import EditorWhiteBalance

MAX_SIZE = 50_000_000
_VERSION = 1
_TRIES = 3
_LIBRARIES = Libraries()
Writer = Callable[[Result, "EditorWhiteBalance"], Result]
"""Given a photo's estimate, writes its sidecar and says what became of it."""


class SetByHand(TruewhiteError):
    def __init__(self) -> None:
        super().__init__("its white balance was set by hand; --overwrite replaces it")


class _SavedMeanwhile(Exception):
    """Another program has saved the sidecar since we read it."""


def mark(white_balance: str) -> str:
    """Stored beside the values that we write. If they no longer match it, someone has changed them."""
    return f"{_VERSION} {white_balance}".strip()


@contextmanager
def writing(writer: Callable[[], Writer]) -> Iterator[Callable[[Result], Result]]:
    """The function that writes a result's sidecar. What killed runs left beside it is cleared away."""
    folders = set()

    def write(result: Result) -> Result:
        result = _attempt(writer(), result)
        folders.add((result.output or result.path).parent)
        return result

    try:
        yield write
    finally:
        for folder in folders:
            remove_abandoned_parts(folder)


def _attempt(write: Writer, result: Result) -> Result:
    from truewhite.editors.white_balance import EditorWhiteBalance

    if not result.correction:
        return result
    try:
        return write(result, EditorWhiteBalance.of(result.correction))
    except (SetByHand, NothingToBalance) as error:
        return Result(result.path, "skipped", message=str(error))
    except TruewhiteError as error:
        return Result(result.path, "failed", message=str(error))


def merged(result: Result, sidecar: Path, merge: Callable[[bytes | None], bytes | None]) -> Result:
    """`merge` is given the file's content if it has any, and returns the new, or None if that is the same.

    It is called again if another program saves the file in the meantime.
    """
    check_outside_libraries(sidecar)
    for _ in range(_TRIES):
        with wrap_sidecar_errors(sidecar):
            existing = _content(sidecar)
            if existing and sidecar.name == f"{result.path.name}.xmp":
                _check_owner(result.path, existing)
            content = merge(existing)
        if content is None:
            return replace(result, status="finished", output=sidecar)
        with suppress(_SavedMeanwhile):
            rewrite(sidecar, content, check=partial(_check_unchanged, sidecar, existing))
            return replace(result, status="written", output=sidecar)
    raise TruewhiteError(f"{sidecar} is left alone: another program keeps changing it")


def _check_unchanged(sidecar: Path, content: bytes | None) -> None:
    if _content(sidecar) != content:
        raise _SavedMeanwhile


def check_outside_libraries(path: Path) -> None:
    for folder in (path.parent, real_path(path).parent):
        if library := _LIBRARIES.around(folder):
            raise TruewhiteError(
                f"nothing is written in {library}, which {_LIBRARIES.program(library)} manages"
            )


def _check_owner(photo: Path, content: bytes) -> None:
    from truewhite.editors.ownership import check_full_name
    from truewhite.editors.xmp_packet import Packet

    check_full_name(photo, Packet(content).fields)


def _content(sidecar: Path) -> bytes | None:
    return read(sidecar) if os.path.lexists(sidecar) else None


def read(path: Path) -> bytes | None:
    if not os.path.isfile(path):
        raise TruewhiteError("not a regular file")
    if path.stat().st_size > MAX_SIZE:
        raise TruewhiteError(f"over the limit of {MAX_SIZE // 10**6} MB")
    return path.read_bytes() or None


@contextmanager
def wrap_sidecar_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except SetByHand:
        raise
    except (OSError, TruewhiteError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise TruewhiteError(f"{path} is left alone: {cause}") from error


def noted(result: Result, note: str | None) -> Result:
    return replace(result, message="; ".join(filter(None, (result.message, note))) or None)
