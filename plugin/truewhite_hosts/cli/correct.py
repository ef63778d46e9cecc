"""truewhite correct"""

from pathlib import Path
from typing import Any

import click

import truewhite
from truewhite_hosts.cli.options import batch_options, rendering_options
from truewhite_hosts.cli.reporting import BatchReport, json_row


@click.command()
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder for the copies. It is made if it is missing.",
)
@click.option(
    "--overwrite",
    is_flag=True,
    help="Redo the copies of an earlier run. Originals and edited copies are never replaced.",
)
@rendering_options
@batch_options
def correct(
    paths: tuple[Path, ...],
    output: Path,
    overwrite: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Write white-balanced copies of photos. The originals are not changed.

    \b
    For example: truewhite correct holiday -o holiday-fixed

    Folders are searched with their sub-folders. RAW files are developed, and JPEG XL becomes TIFF. Other
    files keep their format, depth, profile and metadata.
    """
    with BatchReport(json_row if as_json else None) as report:
        truewhite.correct(paths, output, overwrite=overwrite, **report.callbacks, **options)
