"""truewhite estimate"""

from pathlib import Path
from typing import Any

import click

from truewhite.results import Result
from truewhite.settings import Settings
from truewhite_hosts.cli.options import batch_options, command_errors
from truewhite_hosts.cli.reporting import json_row, printable, report

_COLUMNS = "{:>7} {:>5} {:>6} {:>6} {:>6} {:>6}  {:<14}  {}"


@click.command()
@batch_options
def estimate(
    paths: tuple[Path, ...], as_json: bool, jobs: int | None, memory: float | None, **options: Any
) -> None:
    """Show the light that photos were taken in."""
    from truewhite.batch.planning import plan_estimates
    from truewhite.batch.running import run

    with command_errors():
        plan = plan_estimates(paths, Settings(**options))
    if plan and not as_json:
        click.echo(_COLUMNS.format("kelvin", "tint", "red", "green", "blue", "within", "method", "photo"))
    report(run(plan, jobs, memory), len(plan), json_row if as_json else _table_row)


def _table_row(result: Result) -> str | None:
    found = result.estimate
    if found is None:
        return None
    light = (f"{value:.3f}" for value in found.illuminant)
    within = "-" if found.uncertainty is None else f"{found.uncertainty:.1f}"
    return _COLUMNS.format(
        f"{found.temperature:.0f}",
        f"{round(found.tint):+}",
        *light,
        within,
        found.method,
        printable(result.path),
    )
