"""truewhite calibrate"""

import sys
from pathlib import Path

import click

from truewhite.errors import TruewhiteError
from truewhite.settings import Settings
from truewhite_hosts.cli.labelled import without_errors
from truewhite_hosts.cli.options import command_errors, grey_option
from truewhite_hosts.cli.reporting import printable


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path, readable=False))
@grey_option
@click.option("--forget", metavar="CAMERA", help="Remove a camera's offset.")
def calibrate(paths: tuple[Path, ...], grey: tuple[int, int, int, int] | None, forget: str | None) -> None:
    """Learn how auto errs on your camera body, for later runs to make up for.

    Give about ten RAW photos of different scenes, each with a colour chart in it, or a CSV of their lights.
    With no paths, it lists the cameras that it knows.
    """
    from truewhite.files.cameras import location, read_cameras, write_cameras

    failures = 0
    with command_errors():
        cameras = read_cameras()
        before = dict(cameras)
        if forget is not None and cameras.pop(forget, None) is None:
            raise click.UsageError(printable(f"no camera is named {forget!r}"))
        if paths:
            from truewhite.labelled.calibrate import by_camera, offset_of, reference_shots

            shots, failures = without_errors(reference_shots(paths, Settings(grey=grey)))
            if not (found := by_camera(shots)):
                raise TruewhiteError("found no RAW photos with a known light")
            for camera, own in found.items():
                try:
                    if not camera:
                        raise TruewhiteError("cannot be told from other cameras")
                    offset = offset_of(own, Settings())
                    cameras[camera] = offset.gains
                    click.echo(
                        printable(
                            f"{camera}: an offset of {offset.degrees:.1f} degrees, from {len(own)} shots"
                        )
                    )
                except TruewhiteError as error:
                    failures += 1
                    click.echo(printable(f"error: {camera or 'a camera with no name'}: {error}"), err=True)
        else:
            for camera, (red, blue) in cameras.items():
                click.echo(printable(f"{camera}: red x {red:.3f}, blue x {blue:.3f}"))
        if cameras != before:
            write_cameras(cameras)
        click.echo(printable(f"{len(cameras)} calibrated in {location()}"), err=True)
    sys.exit(int(failures > 0))
