"""truewhite style"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from truewhite.errors import TruewhiteError
from truewhite_hosts.cli.options import (
    FILE,
    TARGET,
    command_errors,
    light_options,
    overwrite_option,
    workflow_option,
)
from truewhite_hosts.cli.reporting import printable

if TYPE_CHECKING:
    from truewhite.editors.darktable.recipe import Workflow


@click.command()
@click.argument("photo", type=FILE)
@click.option(
    "-o",
    "--output",
    required=True,
    type=TARGET,
    metavar="NAME.dtstyle",
    help="The style's file, which also names it.",
)
@overwrite_option
@workflow_option
@light_options
def style(photo: Path, output: Path, overwrite: bool, workflow: "Workflow", **options: Any) -> None:
    """Make a darktable style of one photo's light, for the others of its shoot."""
    from truewhite.batch.batch import Batch
    from truewhite.editors.darktable import recipe
    from truewhite.editors.darktable.style import style as style_of
    from truewhite.editors.white_balance import EditorWhiteBalance
    from truewhite.storage.outputs import check_output, write_output

    with command_errors():
        batch = Batch.of(options)
        check_output(output, [".dtstyle"], [photo], overwrite)
        [result] = batch.run([batch.job(photo)])
        if not result.correction:
            raise TruewhiteError(f"{photo}: {result.message}")
        found = result.correction.estimate
        kind = "RAW files of the same camera" if result.correction.info.is_raw else "JPEG, TIFF and PNG files"
        about = f"A light of {found.temperature:.0f} K, tint {round(found.tint):+}, for {kind}"
        steps = recipe.steps_for(EditorWhiteBalance.of(result.correction), workflow)
        write_output(output, f"{style_of(output.stem, about, steps)}\n".encode(), overwrite)
    for line in (f"{output}: {about}", found.note, found.is_unsure and "unsure: have a look at the result"):
        if line:
            click.echo(printable(line), err=True)
