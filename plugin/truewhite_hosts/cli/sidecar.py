"""truewhite sidecar"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from truewhite_hosts.cli.options import batch_options, workflow_option
from truewhite_hosts.cli.reporting import BatchReport, json_row

if TYPE_CHECKING:
    from truewhite.batch.inputs import InputFile
    from truewhite.editors.darktable.recipe import Workflow
    from truewhite.editors.sidecars import Writer

_ADVICE = {
    "darktable": "darktable ignores a new sidecar for a photo that it has already imported; "
    'for those, use the panel of "truewhite install darktable"',
    "rawtherapee": "found no rawtherapee-cli, so the values assume each RAW file's own matrix; RawTherapee "
    "prefers its own for some cameras, so run this again where it is installed",
    "adobe": "for photos that Lightroom already has, keep this order, or it loses the edits that are only in "
    "its catalog: (1) Metadata > Save Metadata to Files, (2) this command, again if you had not saved, "
    "(3) Metadata > Read Metadata from Files",
}


@click.command()
@click.option(
    "--for",
    "editor",
    required=True,
    type=click.Choice(list(_ADVICE), case_sensitive=False),
    help="The editor.",
)
@click.option("--overwrite", is_flag=True, help="Also replace a white balance that was set by hand.")
@workflow_option
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="For Adobe: where copies of DNGs go, with the settings inside.",
)
@batch_options
def sidecar(
    paths: tuple[Path, ...],
    editor: str,
    overwrite: bool,
    workflow: "Workflow",
    output: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Put each photo's white balance in a sidecar for your editor, where it stays adjustable.

    An existing sidecar keeps everything else that it holds. For photos that Lightroom already has, first
    choose Metadata > Save Metadata to Files there, so that the sidecars hold your edits.
    """
    from concurrent.futures import ThreadPoolExecutor

    from truewhite.batch.batch import Batch
    from truewhite.batch.inputs import find_photos
    from truewhite.editors.sidecars import writing

    if output and editor != "adobe":
        raise click.UsageError("-o goes only with --for adobe: other sidecars must lie beside their photos")
    if workflow != "any" and editor != "darktable":
        raise click.UsageError("--workflow goes only with --for darktable")
    with BatchReport(json_row if as_json else None) as report, ThreadPoolExecutor(1) as aside:
        batch = Batch.of(options | report.callbacks)
        photos = find_photos(paths, output)[0]
        plan = batch.plan_estimates(paths, True, output)
        writer = aside.submit(_writer, editor, photos, output, overwrite, workflow)  # loads as the workers do
        report.advice = _advice(editor, photos)
        with writing(writer.result) as write:
            batch.run(plan, write)


def _advice(editor: str, photos: Sequence["InputFile"]) -> str | None:
    if editor == "rawtherapee":
        from truewhite.editors.rawtherapee.installed import program
        from truewhite.formats.file_types import SUFFIXES

        if program() or not any(photo.path.suffix.lower() in SUFFIXES["raw"] for photo in photos):
            return None
    return _ADVICE[editor]


def _writer(
    editor: str, photos: Sequence["InputFile"], output: Path | None, overwrite: bool, workflow: "Workflow"
) -> "Writer":
    if editor == "darktable":
        from truewhite.editors.darktable import sidecar as darktable

        return partial(darktable.write, overwrite=overwrite, workflow=workflow)
    if editor == "rawtherapee":
        from truewhite.editors.rawtherapee import sidecar as rawtherapee

        return partial(rawtherapee.write, overwrite=overwrite)
    from truewhite.editors import adobe

    return adobe.Writer(photos, output, overwrite)
