"""truewhite correct"""

from pathlib import Path
from typing import Any

import click

import truewhite
from truewhite import FORMATS, SPACES
from truewhite_hosts.cli.options import batch_options, choice, exposure_option
from truewhite_hosts.cli.reporting import BatchReport, json_row


@click.command()
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where the copies go.",
)
@click.option("--overwrite", is_flag=True, help="Replace existing outputs. An original is never replaced.")
@click.option("--format", **choice(FORMATS), help="What RAW files become.")
@click.option("--space", **choice(SPACES), help="The colour space that RAW files are developed into.")
@exposure_option
@batch_options
def correct(
    paths: tuple[Path, ...],
    output: Path,
    overwrite: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Write white-balanced copies of photos.

    Folders are searched with their sub-folders. RAW files are developed; TIFF, JPEG and PNG files keep their
    format, depth, profile and metadata.
    """
    with BatchReport(json_row if as_json else None) as report:
        truewhite.correct(paths, output, overwrite=overwrite, **report.callbacks, **options)
