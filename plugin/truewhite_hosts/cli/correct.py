"""truewhite correct"""

from pathlib import Path
from typing import Any

import click

from truewhite.settings import FORMATS, SPACES
from truewhite_hosts.cli.options import batch_options, choice, command_errors, exposure_option
from truewhite_hosts.cli.reporting import json_row, report, with_progress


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
    from truewhite.batch.session import Session

    with command_errors():
        session = Session.of(options, with_progress)
        plan = session.plan(paths, output, overwrite)
        report(session.run(plan), len(plan), json_row if as_json else lambda result: None)
