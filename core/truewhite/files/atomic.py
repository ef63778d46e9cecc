"""Writing a file so that its name never shows half of it."""

import os
import platform
import re
import stat
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from truewhite.errors import TruewhiteError

_PART = re.compile(r"\.truewhite-(\d+)-(\w+)\.part")
_MACHINE = f"{zlib.crc32(os.fsencode(platform.node())):08x}"
_STALE = 3600  # seconds, for a writer on another machine


@contextmanager
def atomic_write(path: Path, overwrite: bool) -> Iterator[BinaryIO]:
    """Without `overwrite`, a file that appears at `path` in the meantime is left alone too."""
    part = path.with_name(f".truewhite-{os.getpid()}-{_MACHINE}{os.urandom(6).hex()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with part.open("xb") as file:
            yield file
        if overwrite:
            part.replace(path)
        else:
            _rename_if_free(part, path)
    except OSError as error:
        raise TruewhiteError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            part.unlink()


def write_whole(path: Path, content: bytes, overwrite: bool) -> None:
    with atomic_write(path, overwrite) as file:
        file.write(content)


def rewrite(path: Path, content: bytes) -> None:
    """For a file that we add to: a link stays a link, and the permissions stay."""
    real = Path(os.path.realpath(path))
    mode = stat.S_IMODE(real.stat().st_mode) if os.path.isfile(real) else None
    if mode is not None and not mode & stat.S_IWUSR:
        raise TruewhiteError(f"cannot write {path}: it is read-only")
    with atomic_write(real, overwrite=mode is not None) as file:
        file.write(content)
        if mode is not None:
            with suppress(OSError):  # a memory card has none
                Path(file.name).chmod(mode)


def _rename_if_free(part: Path, path: Path) -> None:
    try:
        os.link(part, path)
    except OSError:  # the name is taken, or this is a memory card, which has no hard links
        if os.path.lexists(path):
            raise FileExistsError("another file took that name in the meantime") from None
        part.rename(path)


def remove_abandoned_parts(folder: Path) -> None:
    """Clear up after writers that were killed."""
    with suppress(OSError):
        for part in folder.glob(".truewhite-*.part"):
            with suppress(OSError):  # it may be finished at any moment
                if _is_abandoned(part):
                    part.unlink()


def _is_abandoned(part: Path) -> bool:
    if not (found := _PART.fullmatch(part.name)):
        return False
    if found[2].startswith(_MACHINE):
        return not _is_running(int(found[1]))
    return time.time() > part.stat().st_mtime + _STALE


def _is_running(pid: int) -> bool:
    import psutil

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)
