"""The folder for our own files, and taking turns to change one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_config_path

from truewhite.errors import TruewhiteError

_TIMEOUT = 60  # seconds


def settings_folder() -> Path:
    return Path(os.environ.get("TRUEWHITE_HOME") or user_config_path("truewhite", appauthor=False))


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Other runs wait meanwhile, so that none undoes another's change. A thread may take it again."""
    import filelock  # noqa: PLC0415  # slow, and most runs only read

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{path}.lock", timeout=_TIMEOUT, is_singleton=True):
            yield
    except filelock.Timeout:
        raise TruewhiteError(f"cannot write {path}: another run keeps it locked") from None
    except OSError as error:
        raise TruewhiteError(f"cannot write {path}: {error.strerror}") from error
