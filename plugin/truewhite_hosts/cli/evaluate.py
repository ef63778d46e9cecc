"""truewhite evaluate"""

import json
import sys
from dataclasses import asdict, astuple
from pathlib import Path

import click

from truewhite.settings import Settings
from truewhite_hosts.cli.labelled import read_reporting
from truewhite_hosts.cli.options import command_errors, method_option, model_option, sets_argument
from truewhite_hosts.cli.reporting import printable

_HEADER = " photos    mean  median trimean  best25 worst25 maximum  set"


@click.command()
@sets_argument
@method_option
@model_option
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each photo and each set.")
def evaluate(sets: tuple[Path, ...], method: str, model: Path | None, as_json: bool) -> None:
    """Score a method on photos whose light is known.

    A SET is a CSV file with the columns name, r, g and b, beside the photos that it names, or the folder that
    holds it. Errors are angles in degrees, in each photo's own linear RGB.
    """
    from truewhite.color.difference import angular_error
    from truewhite.illuminant.estimate import estimate_light
    from truewhite.labelled.scores import score

    failures, needs_header = 0, not as_json
    with command_errors():
        settings = Settings(method, model=model)
        for path in sets:
            photos, failed = read_reporting(path)
            failures += failed
            errors = []
            for photo in photos:
                found = estimate_light(photo.sample, settings)
                errors.append(float(angular_error(found.illuminant, photo.light)))
                if found.note:
                    click.echo(printable(f"note: {photo.name}: {found.note}"), err=True)
                if as_json:
                    row = {"set": str(path), "name": photo.name, **asdict(found), "angular_error": errors[-1]}
                    click.echo(json.dumps({name: value for name, value in row.items() if name != "note"}))
            if errors and as_json:
                click.echo(json.dumps({"set": str(path), **asdict(score(errors))}))
            elif errors:
                if needs_header:
                    click.echo(_HEADER)
                    needs_header = False
                count, *figures = astuple(score(errors))
                click.echo(f"{count:7} {' '.join(f'{x:7.2f}' for x in figures)}  {printable(path)}")
    sys.exit(int(failures > 0))
