"""truewhite compare"""

import json
import sys
from pathlib import Path
from typing import Any

import click

import truewhite
from truewhite_hosts.cli.errors import command_errors
from truewhite_hosts.cli.options import (
    FILE,
    TARGET,
    json_option,
    light_options,
    overwrite_option,
    rectangle_option,
)
from truewhite_hosts.cli.reporting import printable, tell_notes


@click.command()
@click.argument("first", metavar="A", type=FILE)
@click.argument("second", metavar="B", type=FILE)
@rectangle_option(
    "--region", "Compare only this part of each photo: its left, top, width and height in pixels."
)
@rectangle_option("--region-b", "The region in B, if the sample lies elsewhere than in A.")
@rectangle_option("--grey-b", "The grey rectangle in B, if the card lies elsewhere than in A.")
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 100),
    default=2.0,
    show_default=True,
    help="The largest difference that passes, in dE2000.",
)
@click.option(
    "--ignore-lightness",
    is_flag=True,
    help="Make B as bright as A first, for photos that were exposed differently.",
)
@click.option(
    "--heat-map", type=TARGET, metavar="FILE.png", help="Draw where they differ, as PNG, SVG or PDF."
)
@overwrite_option
@json_option
@light_options
def compare(first: Path, second: Path, as_json: bool, **options: Any) -> None:
    """Tell whether two photos show the same colour.

    Put a grey card (--grey) or a colour chart (--method chart) in both, to even out their light and exposure.
    The difference is given in dE2000, where about 1 is just visible.

    Exit status: 0 within the tolerance, 1 beyond it, 2 they could not be compared.
    """
    with command_errors(status=2):
        found = truewhite.compare(first, second, **options)
    if as_json:
        row = {name: getattr(found, name) for name in ("de2000", "de76", "tolerance", "worst_de2000")}
        colors = {"lab_a": found.lab_a.tolist(), "lab_b": found.lab_b.tolist()}
        click.echo(json.dumps({"pass": found.passes, **row, **colors}))
    else:
        for path, lab in ((first, found.lab_a), (second, found.lab_b)):
            click.echo(printable("L* {:6.2f}  a* {:+z6.2f}  b* {:+z6.2f}  ".format(*lab) + str(path)))
        how = "between the mean colours" if found.compares_means else "on average, place by place"
        click.echo(
            f"dE2000 {found.de2000:.2f}, dE76 {found.de76:.2f}, {how}; "
            f"the worst place has dE2000 {found.worst_de2000:.2f}"
        )
        click.echo(f"{'pass' if found.passes else 'fail'}: the tolerance is {found.tolerance:g}")
    tell_notes(found.notes)
    sys.exit(0 if found.passes else 1)
