"""truewhite sidecar"""

from pathlib import Path
from typing import Any

import click

import truewhite
from truewhite.editors import EDITORS
from truewhite_hosts.cli.options import batch_options, workflow_option
from truewhite_hosts.cli.reporting import BatchReport, json_row


@click.command()
@click.option(
    "--for",
    "editor",
    required=True,
    type=click.Choice(list(EDITORS), case_sensitive=False),
    help="The editor that you open the photos in. For Lightroom and Camera Raw, choose adobe.",
)
@click.option("--overwrite", is_flag=True, help="Also replace a white balance that was set by hand.")
@workflow_option
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="For Adobe, which ignores a sidecar beside a DNG: the folder for copies with the settings inside.",
)
@batch_options
def sidecar(paths: tuple[Path, ...], editor: str, as_json: bool, **options: Any) -> None:
    """Put each photo's white balance in a sidecar for your editor, where it stays adjustable.

    An existing sidecar keeps everything else that it holds. For photos that Lightroom already has, first
    choose Metadata > Save Metadata to Files there, so that the sidecars hold your edits.
    """
    with BatchReport(json_row if as_json else None) as report:
        report.advice = EDITORS[editor].advice  # in case the run is interrupted
        report.advice = truewhite.write_sidecars(paths, editor, **report.callbacks, **options).advice
