"""Checking the values that callers give us. A wrong one raises UsageError."""

import os
import reprlib
from collections.abc import Callable, Collection, Hashable, Mapping
from contextlib import suppress
from dataclasses import fields
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truewhite.errors import UsageError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

PathLike = str | os.PathLike[str]
Rectangle = tuple[int, int, int, int]  # x, y, width and height in the upright picture


def as_path(name: str, value: object) -> Path:
    text = os.fspath(value) if isinstance(value, str | os.PathLike) else None
    if not isinstance(text, str) or "\0" in text:
        raise UsageError(f"{name} must be a path, not {reprlib.repr(value)}")
    return Path(text)


def as_flag(name: str, value: object) -> bool:
    """The text "False" would count as true, so it is refused."""
    if not isinstance(value, Hashable) or value not in (True, False):
        raise UsageError(f"{name} must be True or False, not {reprlib.repr(value)}")
    return bool(value)


def as_number(name: str, value: object, low: float, high: float, or_else: str = "") -> float:
    """`or_else` is a word that the caller takes too, for the message."""
    if not (isinstance(value, Real) and low <= float(value) <= high):
        allowed = f"a number between {low:g} and {high:g}{or_else and f', or {or_else}'}"
        raise UsageError(f"{name.replace('_', ' ')} must be {allowed}")
    return float(value)  # NumPy's numbers would not survive JSON


def as_rectangle(name: str, value: Any) -> Rectangle:
    with suppress(TypeError, ValueError, OverflowError):
        x, y, width, height = value
        if min(x, y) >= 0 and min(width, height) >= 1 and not isinstance(value, bytes):
            return round(float(x)), round(float(y)), round(float(width)), round(float(height))
    raise UsageError(f"{name} is x, y, width, height in pixels, at least 1 by 1")


def as_list(values: Any) -> list[Any]:
    """One value, or several."""
    with suppress(TypeError):
        if not isinstance(values, str | bytes):
            return list(values)
    return [values]


def as_callback(name: str, callback: Any) -> Callable[..., object]:
    """None becomes a function that does nothing."""
    if not (callback is None or callable(callback)):
        raise UsageError(f"{name} must be a function")
    return (lambda *_: None) if callback is None else callback


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise UsageError(f"unknown {name} {reprlib.repr(value)}; choose from {', '.join(choices)}")


def as_tuples(value: Any) -> Any:
    """JSON gives lists, where our frozen types hold tuples."""
    return tuple(map(as_tuples, value)) if isinstance(value, list) else value


def from_options[Options: DataclassInstance](kind: type[Options], options: Mapping[str, Any]) -> Options:
    """A dataclass of options, such as `Taste`, from those of the keywords that are its own."""
    return kind(**{field.name: options[field.name] for field in fields(kind) if field.name in options})
