"""truewhite style"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from truewhite.errors import TruewhiteError
from truewhite_hosts.cli.options import command_errors, light_options, workflow_option
from truewhite_hosts.cli.reporting import printable

if TYPE_CHECKING:
    from truewhite_hosts.darktable.recipe import Workflow


@click.command()
@click.argument("photo", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="NAME.dtstyle",
    help="The style's file, which also names it.",
)
@click.option("--overwrite", is_flag=True, help="Replace an existing style.")
@workflow_option
@light_options
def style(photo: Path, output: Path, overwrite: bool, workflow: "Workflow", **options: Any) -> None:
    """Make a darktable style of one photo's light, for the others of its shoot."""
    from truewhite.files.atomic import atomic_write
    from truewhite.illuminant.terms import Terms
    from truewhite.shoot.session import Session
    from truewhite_hosts.darktable import recipe
    from truewhite_hosts.darktable.style import style as style_of

    if output.suffix.lower() != ".dtstyle":
        raise click.UsageError("the style's file name must end in .dtstyle")
    with command_errors():
        session = Session.of(options)
        if os.path.lexists(output) and not overwrite:
            raise TruewhiteError(f"{output} exists; --overwrite replaces it")
        [result] = session.survey([photo], session.settings)
        if not ((found := result.estimate) and result.capture):
            raise TruewhiteError(f"{photo}: {result.message}")
        kind = "RAW files of the same camera" if result.capture.is_sensor else "JPEG, TIFF and PNG files"
        about = f"A light of {found.temperature:.0f} K, tint {round(found.tint):+}, for {kind}"
        steps = recipe.steps_for(Terms.of(found, result.capture), workflow)
        with atomic_write(output, overwrite) as file:
            file.write(f"{style_of(output.stem, about, steps)}\n".encode())
    for line in (f"{output}: {about}", found.note, found.is_unsure and "unsure: have a look at the result"):
        if line:
            click.echo(printable(line), err=True)
