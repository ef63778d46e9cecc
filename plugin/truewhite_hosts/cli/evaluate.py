"""truewhite evaluate"""

import json
import sys
from dataclasses import asdict, astuple
from pathlib import Path

import click

from truewhite.estimation.methods import METHODS
from truewhite_hosts.cli.labelled import without_errors
from truewhite_hosts.cli.options import (
    calibration_option,
    choice,
    command_errors,
    model_option,
    sets_argument,
)
from truewhite_hosts.cli.reporting import json_fields, printable, tell_notes

_HEADER = " photos    mean  median trimean  best25 worst25 maximum  set"


@click.command()
@sets_argument
@click.option("--method", **choice(tuple(name for name in METHODS if name != "chart")), help="What to score.")
@model_option
@calibration_option
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each photo and each set.")
def evaluate(
    sets: tuple[Path, ...], method: str, model: Path | None, calibration: bool, as_json: bool
) -> None:
    """Score a method on photos whose light is known.

    A SET is a CSV file with the columns name, r, g and b, beside the photos that it names, or the folder that
    holds it. Errors are angles in degrees, in each photo's own linear RGB.
    """
    from truewhite.color.difference import angular_error
    from truewhite.correction.decide import measure_and_decide
    from truewhite.estimation.model import load
    from truewhite.estimation.options import Finding
    from truewhite.labelled.scores import score
    from truewhite.labelled.sets import read_set

    failures, needs_header = 0, not as_json
    with command_errors():
        finding = Finding(method, model=model, calibration=calibration)
        for path in sets:
            photos, failed = without_errors(read_set(path))
            failures += failed
            if model and method == "auto":
                kind = load(model)[0]
                if others := sum(photo.sample.info.is_raw != (kind == "sensor") for photo in photos):
                    tell_notes(
                        [f"{path}: {others} photos are not of the kind {kind}, and got the shipped model"]
                    )
            errors = []
            for photo in photos:
                found = measure_and_decide(photo.sample, finding).estimate
                errors.append(float(angular_error(found.illuminant, photo.light)))
                if found.note:
                    click.echo(printable(f"note: {photo.name}: {found.note}"), err=True)
                if as_json:
                    row = {"set": str(path), "name": photo.name, **json_fields(found)}
                    click.echo(json.dumps(row | {"angular_error": errors[-1]}))
            if errors and as_json:
                click.echo(json.dumps({"set": str(path), **asdict(score(errors))}))
            elif errors:
                if needs_header:
                    click.echo(_HEADER)
                    needs_header = False
                count, *figures = astuple(score(errors))
                click.echo(f"{count:7} {' '.join(f'{x:7.2f}' for x in figures)}  {printable(path)}")
    sys.exit(int(failures > 0))
