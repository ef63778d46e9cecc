"""truewhite estimate"""

import io
import sys
from pathlib import Path
from typing import Any

import click

from truewhite.results import Result
from truewhite_hosts.cli.options import batch_options, command_errors, overwrite_option
from truewhite_hosts.cli.reporting import json_row, printable, report, with_progress

_COLUMNS = "{:>7} {:>5} {:>6} {:>6} {:>6} {:>6}  {:<14}  {}"


@click.command()
@click.option("--csv", "as_csv", is_flag=True, help="Print a table to edit and give to --from.")
@click.option(
    "--explain",
    type=click.Path(path_type=Path),
    metavar="DIR|FILE.png",
    help="With --method shufflenet: draw its confidence over each photo.",
)
@overwrite_option
@batch_options
def estimate(
    paths: tuple[Path, ...],
    as_json: bool,
    as_csv: bool,
    explain: Path | None,
    overwrite: bool,
    **options: Any,
) -> None:
    """Show the light that photos were taken in."""
    from truewhite.batch.session import Session

    if as_json and as_csv:
        raise click.UsageError("give only one of --json and --csv")
    if explain and options["method"] != "shufflenet":
        raise click.UsageError("--explain needs --method shufflenet, which has a map of its confidence")
    header, row = (
        _COLUMNS.format("kelvin", "tint", "red", "green", "blue", "within", "method", "photo"),
        _table_row,
    )
    if as_csv:
        from truewhite.batch.shoots.table import HEADER, csv_row

        header, row = HEADER, csv_row
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # as --from reads it
    with command_errors():
        session = Session.of(options, with_progress)
        plan = session.plan(paths)
        results = session.run(plan)
        if explain:
            from truewhite.batch.shoots.explain import explained, plan_explanations

            results = explained(
                results, plan_explanations(paths, explain, overwrite), session.settings, overwrite
            )
        if plan and not as_json:
            click.echo(header)
        report(results, len(plan), json_row if as_json else row)


def _table_row(result: Result) -> str | None:
    found = result.estimate
    if found is None:
        return None
    light = (f"{value:.3f}" for value in found.illuminant)
    name = printable(result.path) + (f"  (group {found.group})" if found.group else "")
    within = "-" if found.uncertainty is None else f"{found.uncertainty:.1f}"
    return _COLUMNS.format(
        f"{found.temperature:.0f}",
        f"{round(found.tint):+}",
        *light,
        within,
        found.method,
        name,
    )
