"""The options that the commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from truewhite.errors import TruewhiteError, UsageError
from truewhite.settings import METHODS
from truewhite_hosts.cli.reporting import printable

Command = Callable[..., None]


def _rectangle(context: click.Context, parameter: click.Parameter, text: str | None) -> Any:
    try:
        return None if text is None else tuple(int(part) for part in text.split(","))
    except ValueError:
        raise click.BadParameter("expected X,Y,WIDTH,HEIGHT in pixels, such as 1200,800,60,60") from None


def choice(names: tuple[str, ...]) -> dict[str, Any]:
    return {"type": click.Choice(names, case_sensitive=False), "default": names[0], "show_default": True}


method_option = click.option("--method", **choice(METHODS), help="How to find the light.")
model_option = click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A model from `truewhite train`, for auto to use.",
)
sets_argument = click.argument(
    "sets", metavar="SET...", nargs=-1, required=True, type=click.Path(path_type=Path)
)

_SHARED = (
    click.argument(
        "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False)
    ),
    method_option,
    model_option,
    click.option("--temperature", type=float, metavar="KELVIN", help="Give the light instead of finding it."),
    click.option(
        "--tint", type=float, help="With --temperature: -150 (a magenta light) to 150 (a green one)."
    ),
    click.option(
        "--grey", callback=_rectangle, metavar="X,Y,W,H", help="Take the light from this grey rectangle."
    ),
    click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each photo."),
    click.option("-j", "--jobs", type=click.IntRange(1), metavar="N", help="Cores to use.  [default: all]"),
    click.option(
        "--memory",
        type=click.FloatRange(0.1, 1e6),
        metavar="GB",
        help="Memory to use.  [default: 2/3 of what is free]",
    ),
)


def batch_options(command: Command) -> Command:
    for option in reversed(_SHARED):
        command = option(command)
    return command


@contextmanager
def command_errors() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise click.UsageError(printable(error)) from None
    except TruewhiteError as error:
        raise click.ClickException(printable(error)) from None
