"""Reading photos whose light is known, for the commands that take them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from truewhite.errors import TruewhiteError
from truewhite_hosts.cli.reporting import printable

if TYPE_CHECKING:
    from truewhite.labelled.sets import LabelledPhoto


def without_errors(items: Iterable[LabelledPhoto | TruewhiteError]) -> tuple[list[LabelledPhoto], int]:
    """The photos that could be read, and the number of errors that were printed."""
    photos, errors = [], 0

    def tell(error: TruewhiteError) -> None:
        nonlocal errors
        errors += 1
        click.echo(printable(f"error: {error}"), err=True)

    try:
        for item in items:
            if isinstance(item, TruewhiteError):
                tell(item)
            else:
                photos.append(item)
    except TruewhiteError as error:
        tell(error)
    return photos, errors
