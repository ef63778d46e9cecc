"""Handing corrections to editors, as sidecars and styles. Loading this imports no NumPy."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, Unpack

from truewhite.api.arguments import BatchOptions, LightOptions, as_paths, checked_output, checks_arguments
from truewhite.batch.batch import Batch
from truewhite.batch.inputs import find_photos
from truewhite.batch.result import Result
from truewhite.checks import PathLike, as_flag, as_path, check_choice
from truewhite.editors import EDITORS, darktable
from truewhite.editors.limits import too_much_for
from truewhite.editors.writing import SidecarResults, run_with_sidecars
from truewhite.errors import TruewhiteError, UsageError
from truewhite.storage.outputs import write_output

_WORKFLOWS = ("any", "modern")


@checks_arguments(BatchOptions)
def write_sidecars(
    paths: PathLike | Iterable[PathLike],
    editor: str,
    *,
    overwrite: bool = False,
    workflow: Literal["any", "modern"] = "any",
    output: PathLike | None = None,
    **options: Unpack[BatchOptions],
) -> SidecarResults:
    """Put each photo's white balance in a sidecar for an editor, as `truewhite sidecar` does.

    An existing sidecar keeps everything else that it holds. For photos that Lightroom already has, first
    choose Metadata > Save Metadata to Files there, so that the sidecars hold your edits.

    Args:
        paths: Files and folders. Folders are searched with their sub-folders.
        editor: A name in `truewhite.editors.EDITORS`: "darktable", "rawtherapee" or "adobe".
        overwrite: Also replace a white balance that was set by hand. Otherwise such a photo is "skipped".
        workflow: For darktable: "modern" uses color calibration, and needs darktable 4.4 or newer.
        output: For Adobe, which ignores a sidecar beside a DNG: a folder for copies with the settings inside.
        options: See `BatchOptions`.

    Returns:
        A list with a `Result` for each photo. Its attribute `advice` is a note for the user, or None.

    >>> import shutil, truewhite
    >>> shoot = shutil.copytree("sample_images", "shoot")
    >>> results = truewhite.write_sidecars(shoot, "darktable", ambience=0.3)
    >>> results[1].status, results[1].output.name
    ('written', 'astronaut_tungsten.dng.xmp')
    >>> results.advice
    'darktable ignores a new sidecar for a photo that it has already imported; ...'
    """
    batch, named, overwrite = Batch.of(options), as_paths(paths), as_flag("overwrite", overwrite)
    check_choice("editor", editor, EDITORS)
    check_choice("workflow", workflow, _WORKFLOWS)
    if batch.finding.mixed_light or batch.finding.faded:
        raise UsageError(too_much_for("a sidecar", is_faded=batch.finding.faded))
    folder = None if output is None else as_path("output", output)
    if folder:
        _check_takes(editor, "output", "an output folder (-o)")
    if workflow != "any":
        _check_takes(editor, "workflow", "a workflow")
    photos, others = find_photos(named, folder)
    plan = batch.plan_estimates(photos, others, with_camera=True)
    return run_with_sidecars(batch, plan, editor, photos, overwrite, workflow, folder)


@checks_arguments(LightOptions)
def write_style(
    photo: PathLike,
    output: PathLike,
    *,
    overwrite: bool = False,
    workflow: Literal["any", "modern"] = "any",
    decisions: bool = True,
    **options: Unpack[LightOptions],
) -> Result:
    """Save one photo's white balance as a darktable style, as `truewhite style` does.

    Args:
        photo: A RAW file, for RAW files of the same camera; or a rendered picture, for any of those.
        output: A file name that ends in .dtstyle. The rest of it names the style.
        overwrite: Replace an existing style file.
        workflow: "modern" uses color calibration, and needs darktable 4.4 or newer.
        decisions: False ignores what you decided for the photo in a `review`.
        options: See `LightOptions`.

    Returns:
        The photo's `Result`, with the style's description as its `message`. A photo that cannot be read
        raises TruewhiteError.

    >>> import truewhite
    >>> truewhite.write_style("sample_data/chart.dng", "town hall.dtstyle", temperature=3200).message
    'A light of 3200 K, tint +0, for RAW files of the same camera'
    """
    batch, photo = Batch.of({**options, "decisions": decisions}), as_path("photo", photo)
    check_choice("workflow", workflow, _WORKFLOWS)
    output = checked_output(output, [".dtstyle"], [photo], overwrite)
    style = darktable.style  # loads it now, while a worker that was started early is still loading too
    [result] = batch.run([batch.job(photo, decision=batch.decision_on(photo))])
    if not result.correction:
        raise TruewhiteError(f"{photo}: {result.message}")
    if result.correction.light_map or result.correction.restoration:
        raise TruewhiteError(f"{photo}: {too_much_for('a style', bool(result.correction.restoration))}")
    write_output(output, style.style_file(output.stem, result.correction, workflow), overwrite)
    return replace(result, status="written", output=output, message=style.describe(result.correction))


def _check_takes(editor: str, option: str, words: str) -> None:
    if option not in EDITORS[editor].options:
        takers = " and ".join(name for name, each in EDITORS.items() if option in each.options)
        raise UsageError(f"{words} is only for {takers}, and not for {editor}")
