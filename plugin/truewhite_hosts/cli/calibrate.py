"""truewhite calibrate"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from truewhite.errors import TruewhiteError
from truewhite_hosts.cli.labelled import without_errors
from truewhite_hosts.cli.options import Rectangle, command_errors, grey_option, note_unused_options
from truewhite_hosts.cli.reporting import printable

if TYPE_CHECKING:
    from truewhite.storage.cameras import Gains


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path, readable=False))
@grey_option
@click.option("--forget", metavar="CAMERA", help="Remove a camera's offset.")
def calibrate(paths: tuple[Path, ...], grey: Rectangle | None, forget: str | None) -> None:
    """Learn how auto errs on your camera body, for later runs to make up for.

    Give about ten RAW photos of different scenes, each with a colour chart in it, or a CSV of their lights.
    With no paths, it lists the cameras that it knows.
    """
    from truewhite.storage.cameras import editing_cameras, location, read_cameras

    with command_errors():
        cameras = read_cameras()
        if forget is not None and forget not in cameras:
            raise click.UsageError(printable(f"no camera is named {forget!r}"))
        if all(path.suffix.lower() == ".csv" for path in paths):
            note_unused_options("there are no photos to take a rectangle from", "grey")
        learned, failures = _learn(paths, grey) if paths else ({}, 0)
        if learned or forget is not None:
            with editing_cameras() as cameras:
                if forget is not None:
                    cameras.pop(forget, None)
                cameras.update(learned)
        if not paths:
            for camera, (red, blue) in cameras.items():
                click.echo(printable(f"{camera}: red x {red:.3f}, blue x {blue:.3f}"))
        click.echo(printable(f"{len(cameras)} calibrated in {location()}"), err=True)
    sys.exit(int(failures > 0))


def _learn(paths: Sequence[Path], grey: Rectangle | None) -> tuple[dict[str, "Gains"], int]:
    """The gains of each camera, and the number of errors that were printed."""
    from truewhite.labelled.calibrate import by_camera, offset_of, reference_shots

    shots, failures = without_errors(reference_shots(paths, grey))
    if not (found := by_camera(shots)):
        raise TruewhiteError("found no RAW photos with a known light")
    learned = {}
    for camera, own in found.items():
        try:
            if not camera:
                raise TruewhiteError("cannot be told from other cameras")
            offset = offset_of(own)
        except TruewhiteError as error:
            failures += 1
            click.echo(printable(f"error: {camera or 'a camera with no name'}: {error}"), err=True)
        else:
            learned[camera] = offset.gains
            size = f"an offset of {offset.degrees:.1f} degrees, from {len(own)} shots"
            click.echo(printable(f"{camera}: {size}"))
    return learned, failures
