"""Checks of lists and callbacks that several public calls share. A wrong value raises UsageError."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from truewhite.api.arguments import as_paths
from truewhite.errors import UsageError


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
