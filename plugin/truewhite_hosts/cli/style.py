"""truewhite style"""

from pathlib import Path
from typing import Any

import click

import truewhite
from truewhite_hosts.cli.options import (
    FILE,
    TARGET,
    decisions_option,
    light_options,
    overwrite_option,
    workflow_option,
)
from truewhite_hosts.cli.reporting import printable


@click.command()
@click.argument("photo", type=FILE)
@click.option(
    "-o",
    "--output",
    required=True,
    type=TARGET,
    metavar="NAME.dtstyle",
    help="The file to write. Its name is also the style's name in darktable.",
)
@overwrite_option
@workflow_option
@light_options
@decisions_option
def style(photo: Path, output: Path, **options: Any) -> None:
    """Save a photo's white balance as a darktable style.

    Import the style in darktable, and apply it to other photos that were taken in the same light.
    """
    result = truewhite.write_style(photo, output, **options)
    light = result.estimate
    assert light
    unsure = light.is_unsure and f"unsure: {photo}: have a look at the result in darktable"
    decided = light.method == "review" and "note: used your decision from a review"
    for line in filter(None, (f"{output}: {result.message}", light.note, decided, unsure)):
        click.echo(printable(line), err=True)
