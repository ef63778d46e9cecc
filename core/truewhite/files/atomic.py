"""Writing a file so that its name never shows half of it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_PART = re.compile(r"\.truewhite-(\d+)-\w+\.part")


@contextmanager
def atomic_write(path: Path, overwrite: bool) -> Iterator[BinaryIO]:
    """Without `overwrite`, a file that appears at `path` in the meantime is left alone too."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".truewhite-{os.getpid()}-{os.urandom(6).hex()}.part")
    try:
        with part.open("xb") as file:
            yield file
        if overwrite:
            part.replace(path)
        else:
            _rename_if_free(part, path)
    finally:
        part.unlink(missing_ok=True)


def _rename_if_free(part: Path, path: Path) -> None:
    try:
        os.link(part, path)
    except OSError:  # the name is taken, or this is a memory card, which has no hard links
        if os.path.lexists(path):
            raise FileExistsError(f"{path} appeared in the meantime and was left alone") from None
        part.rename(path)


def remove_abandoned_parts(folder: Path) -> None:
    """Clear up after writers that were killed."""
    import psutil

    for part in folder.glob(".truewhite-*.part"):
        found = _PART.fullmatch(part.name)
        if found and not psutil.pid_exists(int(found[1])):
            with suppress(OSError):
                part.unlink()
