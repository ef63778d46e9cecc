"""truewhite compare"""

import json
import math
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from truewhite.checks import from_options
from truewhite.correction.options import Taste
from truewhite.errors import TruewhiteError, UsageError
from truewhite.estimation.options import Finding
from truewhite_hosts.cli.options import (
    FILE,
    PLOT_SUFFIXES,
    TARGET,
    Rectangle,
    command_errors,
    json_option,
    light_options,
    overwrite_option,
    rectangle_option,
)
from truewhite_hosts.cli.reporting import printable, tell_notes


@click.command()
@click.argument("first", metavar="A", type=FILE)
@click.argument("second", metavar="B", type=FILE)
@rectangle_option("--region", "Compare the mean colour of this part of each.")
@rectangle_option("--region-b", "B's region, if it lies elsewhere.")
@rectangle_option("--grey-b", "B's grey rectangle, if it lies elsewhere.")
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 100),
    default=2.0,
    show_default=True,
    help="The largest dE2000 that passes.",
)
@click.option("--ignore-lightness", is_flag=True, help="Bring B to A's mean brightness first.")
@click.option(
    "--heat-map", type=TARGET, metavar="FILE.png", help="Draw where they differ, as PNG, SVG or PDF."
)
@overwrite_option
@json_option
@light_options
def compare(
    first: Path,
    second: Path,
    region: Rectangle | None,
    region_b: Rectangle | None,
    grey_b: Rectangle | None,
    tolerance: float,
    ignore_lightness: bool,
    heat_map: Path | None,
    overwrite: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure how two photos differ in colour.

    A grey card or a chart in both evens out their lights. The sample's own colour is never used for that.

    Exit status: 0 within the tolerance, 1 beyond it, 2 no comparison could be made.
    """
    with command_errors(status=2):
        from truewhite.color.difference import delta_e76, delta_e2000
        from truewhite.profiles.compare import compared, read_swatch
        from truewhite.storage.outputs import check_output, write_output

        finding, taste = from_options(Finding, options), from_options(Taste, options)
        if math.isnan(tolerance):
            raise UsageError("--tolerance must be a number")
        if grey_b and not finding.grey:
            raise UsageError("--grey-b needs --grey")
        if heat_map:
            check_output(heat_map, PLOT_SUFFIXES, [first, second], overwrite)
        one = read_swatch(first, region, finding, taste)
        other = read_swatch(second, region_b or region, replace(finding, grey=grey_b or finding.grey), taste)
        # A weave or a print seldom lies alike in two shots, so regions are judged by their mean colour.
        by_means = bool(region or region_b)
        if not by_means and not 0.95 < one.aspect / other.aspect < 1.05:
            raise TruewhiteError(f"{first} and {second} differ in shape; --region names what to compare")
        found = compared(one, other, ignore_lightness)
        if heat_map:
            from truewhite.profiles import plots

            write_output(heat_map, plots.heat_map(found, tolerance, heat_map.suffix), overwrite)
    de2000, de76 = (
        float(measure(*(found.means if by_means else found.cells)).mean())
        for measure in (delta_e2000, delta_e76)
    )
    worst, passes = float(delta_e2000(*found.cells).max()), de2000 <= tolerance
    if as_json:
        row = {"pass": passes, "de2000": de2000, "de76": de76, "tolerance": tolerance, "worst_de2000": worst}
        click.echo(json.dumps(row | {"lab_a": found.means[0].tolist(), "lab_b": found.means[1].tolist()}))
    else:
        for path, lab in zip((first, second), found.means, strict=True):
            click.echo(printable("L* {:6.2f}  a* {:+z6.2f}  b* {:+z6.2f}  ".format(*lab) + str(path)))
        how = "between the mean colours" if by_means else "on average, place by place"
        click.echo(f"dE2000 {de2000:.2f}, dE76 {de76:.2f}, {how}; the worst place has dE2000 {worst:.2f}")
        click.echo(f"{'pass' if passes else 'fail'}: the tolerance is {tolerance:g}")
    tell_notes(found.notes)
    sys.exit(0 if passes else 1)
