"""Reading labelled sets for `evaluate` and `train`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from truewhite.errors import TruewhiteError
from truewhite_hosts.cli.reporting import printable

if TYPE_CHECKING:
    from truewhite.labelled.sets import Labelled


def read_reporting(path: Path) -> tuple[list[Labelled], int]:
    """The photos that could be read, and the number of errors that were printed."""
    from truewhite.labelled.sets import read_set

    items: list[Labelled | TruewhiteError]
    try:
        items = list(read_set(path))
    except TruewhiteError as error:
        items = [error]
    photos = []
    for item in items:
        if isinstance(item, TruewhiteError):
            click.echo(printable(f"error: {item}"), err=True)
        else:
            photos.append(item)
    return photos, len(items) - len(photos)
