"""truewhite spectrum"""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from truewhite.checks import from_options
from truewhite.correction.options import SPACES, Rendering
from truewhite.errors import UsageError
from truewhite.estimation.options import Finding
from truewhite.spectra.options import SPECTRUM_METHODS
from truewhite_hosts.cli.options import (
    FILE,
    PLOT_SUFFIXES,
    TARGET,
    Rectangle,
    choice,
    command_errors,
    exposure_option,
    finding_options,
    full_scale_option,
    json_option,
    note_unused_light_options,
    note_unused_options,
    overwrite_option,
    parse_rectangle,
    with_options,
)
from truewhite_hosts.cli.reporting import printable, tell_notes

if TYPE_CHECKING:
    from truewhite.formats.source import Source
    from truewhite.spectra.scene import Scene

_scene_options = with_options(
    click.argument("image", type=FILE),
    click.option(
        "--model", type=FILE, help="A model from `truewhite spectrum fit`, in place of the built-in one."
    ),
    overwrite_option,
    exposure_option,
    finding_options,
)


@click.group()
def spectrum() -> None:
    """Recover reflectance spectra from photos, and show a scene under another lamp.

    Three channels cannot tell metamers apart: a spectrum is a likely one, not a measurement.
    """


@contextmanager
def _opened(image: Path, model: Path | None, **options: Any) -> Iterator[tuple[Scene, Source]]:
    from truewhite.batch.workers.machine import threads_for_one
    from truewhite.formats.picture import Picture
    from truewhite.formats.reading import opened, read_with_camera
    from truewhite.spectra.model import read_model
    from truewhite.spectra.scene import scene_of

    finding, chosen = from_options(Finding, options), read_model(model)
    exposure = from_options(Rendering, options).exposure
    with opened(image, threads=threads_for_one()) as source:
        photo = read_with_camera(source)
        scene, is_raw = (
            scene_of(photo, chosen, finding, exposure, source.threads),
            not isinstance(photo, Picture),
        )
        del photo  # the scene has a RAW file's pixels by now
        note_unused_light_options(is_raw)
        if chosen.input.camera is not None and finding.is_auto:
            note_unused_options("the model keeps the light of its chart", "method", "calibration")
        yield scene, source


@spectrum.command()
@click.option(
    "-o", "--output", required=True, type=TARGET, metavar="CUBE.tif", help="A TIFF, or ENVI's .hdr."
)
@_scene_options
def recover(image: Path, output: Path, overwrite: bool, **options: Any) -> None:
    """Write each pixel's reflectance from 400 to 700 nm. A RAW file is balanced first."""
    from truewhite.formats.file_types import SUFFIXES
    from truewhite.spectra.cube import recover
    from truewhite.storage import cube
    from truewhite.storage.outputs import check_output

    with command_errors():
        for path in cube.files_of(output):
            check_output(path, SUFFIXES["tiff"] + cube.ENVI_SUFFIXES, [image], overwrite)
        with (
            _opened(image, **options) as (scene, source),
            cube.writing(output, scene.picture.upright().shape, overwrite) as put,
        ):
            recover(scene, put, source.threads)


@spectrum.command()
@click.option(
    "--to",
    "--light",
    "light",
    required=True,
    metavar="LIGHT",
    help="A, D50, F11, LED-B3 and the like, or LAMP.csv.",
)
@click.option(
    "-o", "--output", type=TARGET, metavar="OUT.tif", help="TIFF, PNG or JPEG.  [default: ./IMAGE-LIGHT.tif]"
)
@click.option(
    "--adapt/--no-adapt", default=True, help="Make the lamp white, as eyes do, or leave its colour."
)
@click.option("--space", **choice(SPACES), help="The colour space of the result.")
@_scene_options
def relight(
    image: Path, light: str, output: Path | None, adapt: bool, space: str, overwrite: bool, **options: Any
) -> None:
    """Show a photo's scene under another lamp."""
    from truewhite.color import spaces
    from truewhite.formats import icc
    from truewhite.spectra.relight import relit_picture
    from truewhite.storage.converted import PICTURE_SUFFIXES, bits_for, write_converted
    from truewhite.storage.outputs import check_output
    from truewhite.storage.tables.curves import read_light

    is_named, target = output is not None, spaces.SPACES[space]
    output = output or Path(f"{image.stem}-{Path(light).stem}.tif")
    with command_errors():
        lamp = read_light(light)
        check_output(output, PICTURE_SUFFIXES, [image], overwrite)
        with _opened(image, **options) as (scene, source):
            pixels = relit_picture(scene, lamp, adapt, target, bits_for(output), source.threads)
            tell_notes(write_converted(source, pixels, icc.write_profile(target), output, overwrite))
    if not is_named:
        click.echo(printable(f"wrote {output}"), err=True)


def _points(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> list[Rectangle]:
    try:
        return [parse_rectangle(f"{text},1,1") for text in texts]
    except click.BadParameter:
        raise click.BadParameter("expected X,Y in pixels, such as 1200,800") from None


@spectrum.command()
@click.option(
    "--point", "points", multiple=True, callback=_points, metavar="X,Y", help="A pixel. May be repeated."
)
@click.option(
    "--region", "regions", multiple=True, type=parse_rectangle, metavar="X,Y,W,H", help="May be repeated too."
)
@click.option(
    "--light",
    "lights",
    multiple=True,
    default=("D65", "A", "F11"),
    show_default=True,
    help="The lights for Lab.",
)
@click.option("-o", "--output", type=TARGET, metavar="PLOT.png", help="Draw the curves, as PNG, SVG or PDF.")
@click.option("--csv", "table", type=TARGET, metavar="FILE.csv", help="Write the curves, with their Lab.")
@json_option
@_scene_options
def plot(
    image: Path,
    points: list[Rectangle],
    regions: tuple[Rectangle, ...],
    lights: tuple[str, ...],
    output: Path | None,
    table: Path | None,
    as_json: bool,
    overwrite: bool,
    **options: Any,
) -> None:
    """Draw the spectra of points or regions, and give their Lab under some lights."""
    from truewhite.spectra.readings import read_regions
    from truewhite.storage.outputs import check_output, write_output
    from truewhite.storage.tables.curves import read_light

    with command_errors():
        if not (points or regions):
            raise UsageError("name a --point or a --region")
        for path, suffixes in ((output, PLOT_SUFFIXES), (table, (".csv",))):
            if path:
                check_output(path, suffixes, [image, *map(Path, lights)], overwrite)
        if not (output or table):
            note_unused_options("nothing is written without -o or --csv", "overwrite")
        names = [Path(name).name for name in lights]
        lamps = dict(
            zip(names if len({*names}) == len(names) else lights, map(read_light, lights), strict=True)
        )
        with _opened(image, **options) as (scene, _):
            found = read_regions(scene, [*points, *regions], lamps)
        if output:
            from truewhite.spectra.plots import spectra_plot

            write_output(output, spectra_plot(found, output.suffix), overwrite)
        if table:
            write_output(table, found.as_csv().encode(), overwrite)
    for name, curve, labs in zip(found.names, found.spectra, found.labs, strict=True):
        by_light = dict(zip(found.lights, labs.tolist(), strict=True))
        if as_json:
            click.echo(json.dumps({"region": name, "reflectance": curve.tolist(), "lab": by_light}))
        else:
            for light, lab in by_light.items():
                click.echo(
                    printable(
                        "L* {:6.2f}  a* {:+z7.2f}  b* {:+z7.2f}  ".format(*lab) + f"{name} under {light}"
                    )
                )


@spectrum.command()
@click.argument("spectra", type=FILE, required=False)
@click.option("-o", "--output", required=True, type=TARGET, metavar="MODEL.json", help="The model.")
@click.option("--chart", type=FILE, metavar="PHOTO", help="A photo of a ColorChecker of 24 patches.")
@click.option(
    "--rgb", type=FILE, metavar="TABLE", help="The camera's values for SPECTRA, if in another file."
)
@full_scale_option
@click.option("--sensitivities", type=FILE, metavar="TABLE", help="The camera's three curves.")
@click.option("--light", help="With --sensitivities: the light that the photos are taken in.  [default: D65]")
@click.option("--method", **choice(SPECTRUM_METHODS), help="The kind of model.")
@overwrite_option
@json_option
def fit(
    spectra: Path | None,
    output: Path,
    chart: Path | None,
    rgb: Path | None,
    full_scale: float | None,
    sensitivities: Path | None,
    light: str | None,
    method: str,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Make a model for your materials, your camera, or both.

    SPECTRA is a table of measured reflectance. Without it, a chart has an average ColorChecker's, and
    sensitivities go with the built-in surfaces.
    """
    from truewhite.spectra import fitting
    from truewhite.spectra.model import read_model
    from truewhite.storage.outputs import check_output, write_output
    from truewhite.storage.tables.curves import read_light, read_sensitivities, read_surfaces

    with command_errors():
        if sum(path is not None for path in (chart, rgb, sensitivities)) > 1:
            raise UsageError("give only one of --chart, --rgb and --sensitivities")
        if light and not sensitivities:
            raise UsageError("--light goes with --sensitivities")
        check_output(
            output, [".json"], [path for path in (spectra, chart, rgb, sensitivities) if path], overwrite
        )
        takes_rgb = False
        if sensitivities:
            curves = read_surfaces(spectra).spectra if spectra else read_model().pairs.spectra
            examples = fitting.from_sensitivities(
                curves, read_sensitivities(sensitivities), read_light(light or "D65")
            )
        elif chart:
            examples = fitting.from_chart(read_surfaces(spectra or fitting.COLORCHECKER), chart)
        elif spectra is None:
            raise UsageError("give SPECTRA, --chart or --sensitivities")
        elif (surfaces := read_surfaces(spectra)).has_rgb or rgb:
            examples = fitting.from_table(surfaces, rgb or spectra, full_scale)
            takes_rgb = examples.input.takes != "colour"
        else:
            examples = fitting.from_colors(surfaces.spectra)
        if not takes_rgb:
            note_unused_options("the model takes no RGB values from a table", "full_scale", "rgb")
        done = fitting.fit(examples, method)
        write_output(output, bytes(done.model), overwrite)
    tell_notes(done.notes)
    if spectra or chart:  # the built-in surfaces are averages, and far too easy
        count, mean, largest = len(done.errors), done.errors.mean(), done.errors.max()
        row = {"method": method, "spectra": count, "rmse": {"mean": mean, "max": largest}}
        words = f"{count} spectra, each held out: mean RMSE {mean:.4f}, largest {largest:.4f}"
        click.echo(json.dumps(row) if as_json else words)
    elif as_json:
        click.echo(json.dumps({"method": method}))
