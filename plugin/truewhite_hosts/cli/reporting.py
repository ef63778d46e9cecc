"""What a batch shows: rows, one line for each file that needs a word, progress, and a summary."""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from truewhite.results import Estimate, Result

INTERRUPTED = 130
_MOST_NAMED = 20
_STARTED = time.monotonic()  # a series does much of its work before the first result
_WORDS = {"finished": "already done"}


def json_fields(estimate: Estimate) -> dict[str, Any]:
    fields = asdict(estimate) | {"note": None}
    return {name: value for name, value in fields.items() if value is not None or name == "uncertainty"}


def json_row(result: Result) -> str:
    row: dict[str, Any] = {"path": str(result.path)}
    if result.estimate:
        row |= json_fields(result.estimate)
    if result.output:
        row["output"] = str(result.output)
    if result.message:
        is_note = result.status != "failed" and (result.estimate or result.output)
        row["note" if is_note else "error"] = result.message
    if result.status in ("skipped", "finished"):
        row["skipped"] = True
    if result.unchanged:
        row["unchanged"] = True
    return json.dumps(row)


def printable(text: object) -> str:
    """File names may hold line breaks, terminal codes and bytes that are no text."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def tell_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(printable(f"note: {note}"), err=True)


def report(
    results: Generator[Result, None, None],
    total: int,
    row: Callable[[Result], str | None],
    advice: str | None = None,
) -> None:
    """Run a batch to its end, and exit with its status. `advice` is for those who have got sidecars."""
    if total == 0:
        raise click.ClickException("found no RAW, TIFF, JPEG or PNG files")
    counts: Counter[str] = Counter()
    unsure: list[tuple[float, Path]] = []
    calibrated: set[str] = set()
    without_estimate, status = 0, 0
    try:
        with closing(results), closing(with_progress(results, total)) as shown:
            for result in shown:
                counts["unchanged" if result.unchanged else result.status] += 1
                without_estimate += bool(result.estimate and result.estimate.note)
                if result.estimate and result.estimate.is_unsure:
                    unsure.append((result.estimate.uncertainty or 0, result.path))
                if result.estimate and result.estimate.calibration:
                    calibrated.add(result.estimate.calibration)
                if line := row(result):
                    print(line, flush=True)
                if result.message:
                    label = {"failed": "error", "skipped": "skipped"}.get(result.status, "note")
                    print(printable(f"{label}: {result.path}: {result.message}"), file=sys.stderr)
    except KeyboardInterrupt:
        status = INTERRUPTED

    for camera in sorted(calibrated):
        print(printable(f"note: used the calibration of {camera}"), file=sys.stderr)
    if advice and counts["written"]:
        print(f"note: {advice}", file=sys.stderr)
    _name_the_unsure(unsure)
    order = ("corrected", "unchanged", "written", "estimated", "finished", "skipped", "failed")
    parts = [f"{counts[name]} {_WORDS.get(name, name)}" for name in order if counts[name]]
    if without_estimate:
        # It follows the last count of photos that have an estimate.
        last = max(sum(bool(counts[name]) for name in order[:4]) - 1, 0)
        parts[last] += f" ({without_estimate} without the white balance asked for: see the notes)"
    if unsure:
        parts.append(f"{len(unsure)} worth a look")
    if status:
        parts.append(f"interrupted with {total - counts.total()} to go")
    print(f"{', '.join(parts)}, in {time.monotonic() - _STARTED:.1f} s", file=sys.stderr)
    sys.exit(status or int(counts["failed"] > 0))


def _name_the_unsure(unsure: list[tuple[float, Path]]) -> None:
    for degrees, path in sorted(unsure, reverse=True)[:_MOST_NAMED]:
        print(printable(f"unsure: {path}: the light may be off by {degrees:.0f} degrees"), file=sys.stderr)
    if len(unsure) > _MOST_NAMED:
        print(f"unsure: {len(unsure) - _MOST_NAMED} more; --json gives each uncertainty", file=sys.stderr)


def with_progress(results: Iterable[Result], total: int) -> Generator[Result, None, None]:
    if total <= 1 or not sys.stderr.isatty():
        yield from results
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    console = Console(stderr=True, soft_wrap=True, markup=False, highlight=False, emoji=False)
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        task = progress.add_task("", total=total)
        for result in results:
            yield result
            progress.advance(task)
