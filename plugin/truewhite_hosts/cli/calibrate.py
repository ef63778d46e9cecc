"""truewhite calibrate"""

import sys
from pathlib import Path

import click

import truewhite
from truewhite_hosts.cli.options import Rectangle, grey_option, note_unused_options
from truewhite_hosts.cli.reporting import printable, tell_error


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path, readable=False))
@grey_option
@click.option("--forget", metavar="CAMERA", help="Remove this camera's calibration.")
def calibrate(paths: tuple[Path, ...], grey: Rectangle | None, forget: str | None) -> None:
    """Make the automatic white balance more accurate for your own camera.

    Give about ten RAW photos of different scenes, each with a colour chart in it, or a CSV file of their
    lights. Later runs correct the error that these show. With no paths, it lists the calibrated cameras.
    """
    if all(path.suffix.lower() == ".csv" for path in paths):
        note_unused_options("there are no photos to take a rectangle from", "grey")
    # With photos, forgetting waits until they have been read. But an unknown name is refused at once.
    if forget is not None and not (paths and forget in truewhite.calibrated_cameras()):
        truewhite.forget_camera(forget)
    done = truewhite.calibrate(paths, grey=grey, on_error=tell_error) if paths else None
    if done:
        if forget is not None and forget not in done.cameras:
            truewhite.forget_camera(forget)
        for camera, offset in done.cameras.items():
            size = f"an offset of {offset.degrees:.1f} degrees, from {offset.photos} shots"
            click.echo(printable(f"{camera}: {size}"))
    cameras = truewhite.calibrated_cameras()
    if not done:
        for camera, (red, blue) in cameras.items():
            click.echo(printable(f"{camera}: red x {red:.3f}, blue x {blue:.3f}"))
    click.echo(printable(f"{len(cameras)} calibrated in {cameras.path}"), err=True)
    sys.exit(1 if done and done.errors else 0)
