"""truewhite profile fit, check and apply"""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from truewhite.errors import TruewhiteError, UsageError, missing_extra
from truewhite.profiles.options import DEVICE_CLASSES, PROFILE_METHODS
from truewhite_hosts.cli.convert import apply
from truewhite_hosts.cli.options import (
    FILE,
    PLOT_SUFFIXES,
    TARGET,
    choice,
    command_errors,
    full_scale_option,
    json_option,
    note_unused_options,
    overwrite_option,
    with_options,
)
from truewhite_hosts.cli.reporting import printable, tell_notes

if TYPE_CHECKING:
    from truewhite.color import Array
    from truewhite.profiles.device import Device
    from truewhite.profiles.folds import Method
    from truewhite.profiles.patches import Patches

_measurement_options = with_options(
    click.argument("measurements", type=FILE),
    click.option(
        "--reference",
        metavar="FILE",
        help="A file of the patches' colours; or colorchecker or colorchecker-old.",
    ),
    full_scale_option,
    overwrite_option,
    json_option,
)


@click.command()
@click.option(
    "-o",
    "--output",
    "outputs",
    required=True,
    multiple=True,
    type=TARGET,
    metavar="DEVICE.icc",
    help="The profile, or a .cube table; may be given twice.",
)
@click.option("--method", **choice(PROFILE_METHODS), help="The kind of model.")
@click.option(
    "--device",
    type=click.Choice(list(DEVICE_CLASSES), case_sensitive=False),
    help="What was measured.  [default: by the file]",
)
@click.option("--keep-all", is_flag=True, help="Also use the patches that are plainly misread.")
@_measurement_options
def fit(
    measurements: Path,
    outputs: tuple[Path, ...],
    method: str,
    device: str | None,
    keep_all: bool,
    reference: str | None,
    full_scale: float | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Make a profile from CGATS or CSV measurements, or from a photo of a ColorChecker."""
    from truewhite.profiles import export, fitting
    from truewhite.profiles.coverage import uncovered
    from truewhite.storage.outputs import check_output, write_output

    with command_errors():
        for output in outputs:
            check_output(output, (".icc", ".icm", ".cube"), [measurements], overwrite)
        patches = _read_patches(measurements, device and DEVICE_CLASSES[device], reference, full_scale)
        if device and DEVICE_CLASSES[device] != patches.device_class:
            note_unused_options("a photo of a chart gives the profile of its camera or scanner", "device")
        if method == "matrix" and patches.device_class == "output":
            raise UsageError("a printer needs a table: curves and a matrix cannot describe it")
        try:
            found = (
                fitting.fit(patches, _cor_wgan(), keep_all, folds=3)
                if method == "cor-wgan"
                else fitting.fit(patches, method, keep_all)
            )
            contents = [
                (export.cube_table if path.suffix.lower() == ".cube" else export.icc_profile)(
                    found, path.stem
                )
                for path in outputs
            ]
        except TruewhiteError as error:
            raise TruewhiteError(f"{measurements}: {error}") from error
        for output, content in zip(outputs, contents, strict=True):
            write_output(output, content, overwrite)
    tell_notes(
        f"patch {each.name} looks misread, by {each.distance:.0f} in Lab; "
        f"it was {'left out' if each.is_left_out else 'kept'}"
        for each in found.misread
    )
    tell_notes(uncovered(found.patches))
    errors = _summary(found.errors)
    if as_json:
        row = {
            "class": patches.device_class,
            "method": method,
            "patches": len(found.errors),
            "de2000": errors,
        }
        click.echo(
            json.dumps(
                row | {"misread": [each.name for each in found.misread], "outputs": list(map(str, outputs))}
            )
        )
    else:
        click.echo(
            printable(
                f"{', '.join(map(str, outputs))}: {patches.device_class} device, {len(found.errors)} patches"
            )
        )
        click.echo(f"Cross-validated dE2000: {_in_words(errors)}")


@click.command()
@click.argument("profile", type=FILE)
@click.option("--plot", type=TARGET, metavar="FILE.png", help="Draw the errors, as PNG, SVG or PDF.")
@_measurement_options
def check(
    profile: Path,
    measurements: Path,
    plot: Path | None,
    reference: str | None,
    full_scale: float | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Score any RGB profile against measurements."""
    from truewhite.color.difference import delta_e76, delta_e2000
    from truewhite.profiles.device import Device
    from truewhite.profiles.origin import origin_of
    from truewhite.storage.outputs import check_output, write_output

    with command_errors():
        if plot:
            check_output(plot, PLOT_SUFFIXES, [profile, measurements], overwrite)
        else:
            note_unused_options("nothing is written without --plot", "overwrite")
        device = Device.read(profile)
        patches = _read_patches(measurements, device.device_class, reference, full_scale, device)
        if (made := origin_of(device)) and patches.origin and made.contradicts(patches.origin):
            tell_notes([f"the profile was made from {made}, and this is {patches.origin}"])
        predicted = device.measured(patches.rgb)
        if plot:
            from truewhite.profiles.plots import errors_plot

            write_output(plot, errors_plot(patches.lab, predicted, plot.suffix), overwrite)
    errors = delta_e2000(predicted, patches.lab)
    worst = {patches.names[index]: float(errors[index]) for index in errors.argsort()[::-1][:5]}
    scores = {"de2000": _summary(errors), "de76": _summary(delta_e76(predicted, patches.lab))}
    if as_json:
        click.echo(json.dumps({"patches": len(errors), **scores, "worst": worst}))
    else:
        click.echo(
            f"{len(errors)} patches\ndE2000: {_in_words(scores['de2000'])}\n"
            f"dE76:   {_in_words(scores['de76'])}"
        )
        click.echo(printable(f"Worst:  {', '.join(f'{name} ({size:.1f})' for name, size in worst.items())}"))


def _read_patches(
    path: Path,
    device_class: str | None,
    reference: str | None,
    full_scale: float | None,
    device: "Device | None" = None,
) -> "Patches":
    from truewhite.profiles.patches import is_photo, read_patches

    if is_photo(path):
        note_unused_options("a photo's bit depth gives its scale", "full_scale")
    patches = read_patches(path, device_class, reference, full_scale, device)
    tell_notes(patches.notes)
    return patches


def _cor_wgan() -> "Method":
    try:
        from truewhite.training.cor_wgan import CorWgan
    except ImportError:
        raise missing_extra("cor-wgan", "train") from None
    tell_notes(["training four times, for the profile and its cross-validation; each takes some minutes"])
    return lambda rgb, lab: CorWgan(rgb, lab).corrected()


def _summary(errors: "Array") -> dict[str, float]:
    import numpy as np

    median, p95 = np.percentile(errors, (50, 95)).tolist()
    return {"mean": float(errors.mean()), "median": median, "p95": p95, "max": float(errors.max())}


def _in_words(summary: dict[str, float]) -> str:
    return "mean {mean:.2f}, median {median:.2f}, 95% within {p95:.2f}, largest {max:.2f}".format(**summary)


@click.group(commands=[fit, check, apply])
def profile() -> None:
    """Profile a camera, scanner, display or printer from few patches."""
