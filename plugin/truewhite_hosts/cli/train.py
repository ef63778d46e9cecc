"""truewhite train"""

import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import click

from truewhite.errors import missing_extra
from truewhite.estimation.methods import VARIANTS
from truewhite_hosts.cli.labelled import without_errors
from truewhite_hosts.cli.options import TARGET, choice, command_errors, overwrite_option, sets_argument
from truewhite_hosts.cli.reporting import printable

_STEPS = {
    "sensor": 2000,
    "rendered": 3000,
    "luminance-table": 2000,
    "luminance-net": 2400,
    "shufflenet": 2500,
}
_FINE_TUNING_STEPS = 300
_REPORT_EVERY = 10  # seconds


@click.command()
@sets_argument
@click.option("-o", "--output", required=True, type=TARGET, metavar="MODEL.onnx", help="The model.")
@overwrite_option
@click.option("--method", **choice(("auto", *VARIANTS)), help="The method that the model is for.")
@click.option(
    "--variant",
    "variants",
    multiple=True,
    type=click.Choice([name for names in VARIANTS.values() for name in names], case_sensitive=False),
    help="An option or ablation of that method. May be repeated.",
)
@click.option(
    "--kind",
    type=click.Choice(["sensor", "rendered"], case_sensitive=False),
    help="With auto: for RAW files, or for TIFF, JPEG and PNG.  [default: sensor if there are RAW files]",
)
@click.option(
    "--fine-tune/--from-scratch",
    default=None,
    help="Start from the shipped model, or not.  [default: fine-tune on fewer than 2,000 photos]",
)
@click.option("--steps", type=click.IntRange(1), metavar="N", help="Batches to learn from.")
@click.option(
    "--seed", type=click.IntRange(0, 2**32), default=0, metavar="N", help="Of the random views and weights."
)
def train(
    sets: tuple[Path, ...],
    output: Path,
    overwrite: bool,
    method: str,
    variants: tuple[str, ...],
    kind: str | None,
    fine_tune: bool | None,
    steps: int | None,
    seed: int,
) -> None:
    """Train a model for --model on photos whose light is known.

    SETs are as for `truewhite evaluate`. The same command resumes a run that was stopped.
    """
    if strange := set(variants) - set(VARIANTS.get(method, ())):
        raise click.UsageError(f"{method} has no variant {min(strange)}")
    if kind and method != "auto":
        raise click.UsageError("--kind goes only with the method auto")
    if variants and fine_tune:
        raise click.UsageError("a variant has no shipped model to fine-tune")
    from truewhite.storage.outputs import check_output

    with command_errors():
        check_output(output, [".onnx"], sets, overwrite)
        if not all(map(find_spec, ("torch", "onnx", "onnxscript"))):
            raise missing_extra("training", "train")
        from truewhite.estimation.model import SHIPPED
        from truewhite.labelled.sets import read_set
        from truewhite.training import loop

        read = [without_errors(read_set(path)) for path in sets]
        photos = [photo for found, _ in read for photo in found]
        kind = kind if method == "auto" else method
        kind = kind or ("sensor" if any(photo.sample.info.is_raw for photo in photos) else "rendered")
        fit = [p for p in photos if p.sample.usable.any() and (p.sample.info.is_raw or kind != "sensor")]
        if left_out := len(photos) - len(fit):
            click.echo(
                f"note: left out {left_out} with no usable pixels or of another kind than {kind}", err=True
            )
        if not fit:
            raise click.ClickException("there are no photos to train on")

        fine_tune = len(fit) < 2000 and not variants if fine_tune is None else fine_tune
        steps = steps or (_FINE_TUNING_STEPS if fine_tune else _STEPS[kind])
        click.echo(
            f"{'fine-tuning the' if fine_tune else 'training a'} {kind} model on {len(fit)} photos", err=True
        )
        recipe = loop.Recipe(
            kind, steps, seed, SHIPPED[kind] if fine_tune else None, tuple(sorted({*variants}))
        )
        if (done := loop.train(fit, recipe, output, overwrite, _progress(steps))) < steps and done:
            click.echo(f"stopped at step {done}: the photos set aside had stopped gaining", err=True)
    click.echo(printable(f"wrote {output}"), err=True)
    sys.exit(int(any(failed for _, failed in read)))


def _progress(steps: int) -> Callable[[int, float], None]:
    """Plain lines, as a long run is often logged."""
    errors: list[float] = []
    since = time.monotonic()

    def report(done: int, error: float) -> None:
        nonlocal since
        errors.append(error)
        elapsed = time.monotonic() - since
        if elapsed >= _REPORT_EVERY or done == steps:
            left, mean = (steps - done) * elapsed / len(errors) / 60, sum(errors) / len(errors)
            click.echo(f"step {done} of {steps}: training error {mean:.2f}°, {left:.0f} min left", err=True)
            errors.clear()
            since = time.monotonic()

    return report
