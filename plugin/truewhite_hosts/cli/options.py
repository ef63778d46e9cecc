"""The options that the commands share."""

from collections.abc import Callable, Iterable
from functools import reduce
from pathlib import Path
from typing import Any

import click

from truewhite import FORMATS, LOOKS, METHODS, SERIES, SPACES
from truewhite_hosts.cli.reporting import tell_notes

Command = Callable[..., None]
Rectangle = tuple[int, int, int, int]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
TARGET = click.Path(dir_okay=False, path_type=Path)
_RESEARCH = ", ".join(name for name, method in METHODS.items() if not method.is_everyday)


def parse_rectangle(text: str) -> Rectangle:
    try:
        x, y, width, height = map(int, text.split(","))
        if min(x, y, width - 1, height - 1) < 0:
            raise ValueError
        return x, y, width, height
    except ValueError:
        raise click.BadParameter("expected X,Y,WIDTH,HEIGHT in pixels, such as 1200,800,60,60") from None


def parse_ambience(value: str | float) -> str | float:
    try:
        return "auto" if str(value).lower() == "auto" else float(value)
    except ValueError:
        raise click.BadParameter("expected auto, or a number from 0 to 1") from None


def choice(names: Iterable[str]) -> dict[str, Any]:
    return {
        "type": click.Choice(names, case_sensitive=False),
        "default": next(iter(names)),
        "show_default": True,
    }


def rectangle_option(name: str, help_: str) -> Callable[[Command], Command]:
    return click.option(name, type=parse_rectangle, metavar="X,Y,W,H", help=help_)


def with_options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda wrapped, option: option(wrapped), reversed(options), command)


def _one_or_two_greys(context: click.Context, _: click.Parameter, greys: list[Rectangle]) -> Rectangle | None:
    if len(greys) > 2:
        raise click.BadParameter("give it once, or twice for two lights")
    if len(greys) == 2:
        context.params["second_grey"] = greys[1]
    return greys[0] if greys else None


_GREY = "Take the light from something grey or white: its left, top, width and height in pixels."
grey_option = rectangle_option("--grey", _GREY)
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace the output of an earlier run. An original is never replaced."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
calibration_option = click.option(
    "--no-calibration",
    "calibration",
    flag_value=False,
    default=True,
    help="Ignore what `truewhite calibrate` learned about your camera.",
)
model_option = click.option(
    "--model",
    type=FILE,
    help="Use your own model, from `truewhite train`.",
)
sets_argument = click.argument(
    "sets", metavar="SET...", nargs=-1, required=True, type=click.Path(path_type=Path)
)

workflow_option = click.option(
    "--workflow",
    **choice(("any", "modern")),
    help="For darktable: `any` sets its white balance module; `modern`, color calibration (4.4 or newer).",
)

exposure_option = click.option(
    "--exposure", default=0.0, metavar="STOPS", help="Brighten RAW files, or darken them if negative."
)
rendering_options = with_options(
    click.option(
        "--format",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="The file type for copies of RAW, HEIC, AVIF, WebP and JPEG XL files."
        "  [default: their own; tiff for RAW and JPEG XL]",
    ),
    click.option("--space", **choice(SPACES), help="The colour space that RAW files are developed into."),
    exposure_option,
    click.option("--look", **choice(LOOKS), help="Develop RAW files plainly, or like the camera's own JPEG."),
)
decisions_option = click.option(
    "--no-decisions",
    "decisions",
    flag_value=False,
    default=True,
    help="Ignore what you decided in `truewhite review`.",
)
full_scale_option = click.option(
    "--full-scale",
    type=click.FloatRange(0, 1e10, min_open=True),
    metavar="N",
    help="The device value of 100%, such as 4095.",
)

_METHOD = (
    click.option(
        "--method",
        **choice(METHODS),
        metavar="NAME",
        help="How to find the light: auto, as-shot (as the camera set it), or chart (a colour chart "
        f"or grey card in the photo). For research: {_RESEARCH}.",
    ),
    calibration_option,
    click.option(
        "--temperature",
        type=float,
        metavar="KELVIN",
        help="The light's temperature. For a RAW file: 2800 for a bulb, 5500 for sun, 7500 for shade. "
        "For a JPEG, 6500 changes almost nothing, and less cools it.",
    ),
    click.option(
        "--tint",
        type=float,
        metavar="N",
        help="With --temperature: -150 (a magenta light) to 150 (a green one).",
    ),
)
finding_options = with_options(*_METHOD, grey_option)
_REPAIRS = (
    click.option(
        "--grey",
        type=parse_rectangle,
        metavar="X,Y,W,H",
        multiple=True,
        callback=_one_or_two_greys,
        help=f"{_GREY} For two lights, give it twice: once under each.",
    ),
    click.option(
        "--mixed-light",
        is_flag=True,
        help="Correct each part of a photo for its own light, as with a window and a lamp. Not for sidecars.",
    ),
    click.option(
        "--faded", is_flag=True, help="Restore scans of faded prints and slides. Only for correct and review."
    ),
)
_LIGHT = (
    click.option(
        "--assume-cast",
        is_flag=True,
        help="You know that the colour is wrong: correct all but RAW files in full, whatever the doubt.",
    ),
    model_option,
    click.option(
        "--strength",
        default=1.0,
        metavar="0..1",
        help="How much of the correction to make: 0.5 is half.  [default: 1]",
    ),
    click.option(
        "--ambience",
        type=parse_ambience,
        default=0.0,
        metavar="auto|0..1",
        help="Keep some of the light's warmth or blue. auto: most of a sunset's, and little of a lamp's; "
        "0.3: 30% in every photo.  [default: 0]",
    ),
    click.option(
        "--temperature-offset",
        default=0.0,
        metavar="MIRED",
        help="Warm the result, or cool it if negative. 10 is slight, 50 is strong.",
    ),
    click.option(
        "--tint-offset",
        default=0.0,
        metavar="N",
        help="Shift the result to magenta, or to green if negative. 5 is slight.",
    ),
)
_BATCH = (
    click.argument(
        "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False)
    ),
    click.option(
        "--series",
        type=click.Choice(SERIES, case_sensitive=False),
        help="Make the photos match. auto: those taken in the same light share one white balance; "
        "lock: all do; smooth: it changes gradually, for a timelapse.",
    ),
    click.option(
        "--reference",
        type=FILE,
        metavar="PHOTO",
        help="Give all photos the white balance of this one, which shows a colour chart or a grey card. "
        "With --grey, name a grey spot in it.",
    ),
    click.option(
        "--from",
        "table",
        type=FILE,
        metavar="CSV",
        help="Take each photo's temperature and tint from a table that `estimate --csv` wrote.",
    ),
    click.option(
        "--report",
        type=click.Path(path_type=Path),
        metavar="PAGE.html",
        help="Write a web page that shows each photo before and after.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each photo."),
    click.option(
        "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Processor cores to use.  [default: all]"
    ),
    click.option(
        "--memory",
        type=click.FloatRange(0.1),
        metavar="GB",
        help="Memory to use.  [default: 2/3 of what is free]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster that sees the same files."),
)


light_options = with_options(finding_options, *_LIGHT)
shoot_options = with_options(*_METHOD, *_REPAIRS, *_LIGHT, *_BATCH)
batch_options = with_options(*_METHOD, *_REPAIRS, *_LIGHT, decisions_option, *_BATCH)


def note_unused_options(reason: str, *parameters: str) -> None:
    """Say that these options change nothing here, if the user gave them."""
    context = click.get_current_context()
    tell_notes(
        f"{parameter.opts[-1]} is not used: {reason}"
        for parameter in context.command.params
        if parameter.name in parameters
        and context.get_parameter_source(parameter.name) is click.core.ParameterSource.COMMANDLINE
    )


def note_unused_light_options(is_raw: bool) -> None:
    """For the commands that balance a RAW file first, and take any other picture as it is."""
    given = click.get_current_context().params
    if not is_raw:  # any other value than its default is an error
        taste = ("strength", "ambience", "temperature_offset", "tint_offset")
        note_unused_options("only a RAW file is balanced first", "method", "exposure", *taste)
    elif given["method"] != "auto" or given["temperature"] or given["grey"]:
        note_unused_options("only --method auto uses a camera's calibration", "calibration")
        if given["method"] == "auto":
            note_unused_options("the light is given", "method")
