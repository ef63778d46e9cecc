"""truewhite lab, and truewhite profile apply"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from truewhite.checks import from_options
from truewhite.correction.options import SPACES, Rendering, Taste
from truewhite.errors import TruewhiteError
from truewhite.estimation.options import Finding
from truewhite.formats.file_types import SUFFIXES
from truewhite.profiles.options import ONLY_FOR_RAW
from truewhite_hosts.cli.options import (
    FILE,
    TARGET,
    choice,
    command_errors,
    exposure_option,
    light_options,
    note_unused_light_options,
    note_unused_options,
    overwrite_option,
)
from truewhite_hosts.cli.reporting import tell_notes

if TYPE_CHECKING:
    from truewhite.color import Array
    from truewhite.formats.picture import Picture
    from truewhite.profiles.device import Device

    Conversion = Callable[[Picture, Device | None, int], Array]

_any_camera_option = click.option(
    "--any-camera", is_flag=True, help="Use the profile even if it was made for another camera."
)


@click.command()
@click.argument("image", type=FILE)
@click.option("-o", "--output", required=True, type=TARGET, metavar="LAB.tif", help="The Lab picture.")
@click.option(
    "--profile", type=FILE, metavar="DEVICE.icc", help="The device's profile, in place of the picture's own."
)
@click.option("--bits", type=click.Choice([16, 8]), default=16, show_default=True, help="For each channel.")
@_any_camera_option
@overwrite_option
@exposure_option
@light_options
def lab(image: Path, output: Path, profile: Path | None, bits: int, overwrite: bool, **options: Any) -> None:
    """Write a CIELab TIFF. A RAW file is balanced first; any other is taken as it stands."""
    from truewhite.profiles.convert import to_lab
    from truewhite.profiles.device import Device
    from truewhite.storage.outputs import check_output

    with command_errors():
        check_output(output, SUFFIXES["tiff"], [image], overwrite)
        device = Device.read(profile) if profile else None
        if not device:
            note_unused_options("it goes with --profile", "any_camera")
        _convert(
            image,
            device,
            lambda picture, of, threads: to_lab(picture, of, bits, threads),
            output,
            None,
            overwrite,
            options,
        )


@click.command()
@click.argument("profile", type=FILE)
@click.argument("image", type=FILE)
@click.option("-o", "--output", required=True, type=TARGET, metavar="OUT.tif", help="A TIFF, PNG or JPEG.")
@click.option("--space", **choice(SPACES), help="The colour space that device values become.")
@click.option("--to-device", is_flag=True, help="The other way: turn a picture into the device's values.")
@click.option(
    "--intent",
    **choice(("perceptual", "relative")),
    help="With --to-device: whether to lift the shadows to the device's black.",
)
@_any_camera_option
@overwrite_option
@exposure_option
@light_options
def apply(
    profile: Path,
    image: Path,
    output: Path,
    space: str,
    to_device: bool,
    intent: str,
    overwrite: bool,
    **options: Any,
) -> None:
    """Convert a picture from a device's values, or to them."""
    from truewhite.color import spaces
    from truewhite.formats import icc
    from truewhite.profiles import convert
    from truewhite.profiles.device import Device
    from truewhite.storage.converted import PICTURE_SUFFIXES, bits_for
    from truewhite.storage.outputs import check_output

    bits, target = bits_for(output), spaces.SPACES[space]

    def conversion(picture: "Picture", of: "Device | None", threads: int) -> "Array":
        if to_device:
            return convert.to_device(picture, device, intent == "perceptual", bits, threads)
        return convert.to_space(picture, of, target, bits, threads)

    with command_errors():
        check_output(output, PICTURE_SUFFIXES, [image], overwrite)
        device = Device.read(profile)
        if to_device and not device.works_backwards:
            raise TruewhiteError(f"{profile}: it leads only from device values, as a scanner's profile does")
        if not to_device:
            note_unused_options("it goes with --to-device", "intent")
        else:
            note_unused_options("--to-device writes the device's own values", "space", "any_camera")
            if not device.has_intents:
                note_unused_options("both intents are the same in this profile", "intent")
        embedded = device.data if to_device else icc.write_profile(target)
        _convert(image, None if to_device else device, conversion, output, embedded, overwrite, options)


def _convert(
    image: Path,
    device: "Device | None",
    conversion: "Conversion",
    output: Path,
    profile: bytes | None,
    overwrite: bool,
    options: dict[str, Any],
) -> None:
    from truewhite.batch.workers.machine import threads_for_one
    from truewhite.formats.metadata.camera import kind_of_camera
    from truewhite.formats.picture import Picture
    from truewhite.formats.reading import opened, read_with_camera
    from truewhite.profiles.convert import as_picture
    from truewhite.profiles.origin import check_use
    from truewhite.storage.converted import write_converted

    any_camera = options.pop("any_camera")
    finding, taste = from_options(Finding, options), from_options(Taste, options)
    exposure = from_options(Rendering, options).exposure
    with opened(image, threads=threads_for_one()) as source:
        photo = read_with_camera(source)
        if isinstance(photo, Picture) and (finding, taste, exposure) != (Finding(), Taste(), 0):
            raise TruewhiteError(ONLY_FOR_RAW)
        note_unused_light_options(is_raw=not isinstance(photo, Picture))
        notes = check_use(device, photo, kind_of_camera(source.data), any_camera) if device else []
        pixels = conversion(
            *as_picture(photo, device, finding, taste, exposure, source.threads), source.threads
        )
        tell_notes(f"{image}: {note}" for note in notes)
        tell_notes(write_converted(source, pixels, profile, output, overwrite))
