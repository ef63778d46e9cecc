"""Checks of lists, callbacks and outputs that several public calls share. A wrong value raises UsageError."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from truewhite.api.arguments import as_paths
from truewhite.checks import as_flag, as_path
from truewhite.errors import UsageError
from truewhite.storage.outputs import check_output


def as_list(values: Any) -> list[Any]:
    """One value, or several."""
    with suppress(TypeError):
        if not isinstance(values, str | bytes):
            return list(values)
    return [values]


def as_some_paths(paths: object) -> list[Path]:
    if not (found := as_paths(paths)):
        raise UsageError("give at least one file or folder")
    return found


def as_callback(name: str, callback: Any) -> Callable[..., object]:
    """None becomes a function that does nothing."""
    if not (callback is None or callable(callback)):
        raise UsageError(f"{name} must be a function")
    return (lambda *_: None) if callback is None else callback


def as_output(
    output: object, suffixes: Sequence[str], inputs: Iterable[Path | None], overwrite: object
) -> Path:
    """The path of a file that may be written. Call it before the work, so that none is wasted."""
    if os.path.isdir(path := as_path("an output", output)):
        raise UsageError(f"{path} is a folder; give the name of a file")
    check_output(path, suffixes, filter(None, inputs), as_flag("overwrite", overwrite))
    return path
