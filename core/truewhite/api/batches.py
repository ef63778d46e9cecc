"""Estimating and correcting files and folders, in worker processes. Loading this imports no NumPy."""

from __future__ import annotations  # so that inspect.signature needs none of the types that load lazily

import os
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack, overload

from truewhite import api
from truewhite.api.arguments import Options, PhotoOptions, as_paths, checks_arguments
from truewhite.batch import shoots
from truewhite.batch.batch import Batch
from truewhite.batch.inputs import find_photos
from truewhite.batch.result import Result
from truewhite.checks import PathLike, as_flag, as_list, as_path
from truewhite.errors import UsageError

if TYPE_CHECKING:
    from truewhite.api.reading import PhotoLike
    from truewhite.color import Array


@checks_arguments(Options)
def estimate_files(
    paths: PathLike | Iterable[PathLike],
    *,
    with_camera: bool = False,
    explain: PathLike | None = None,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> list[Result]:
    """A result for each photo in these files and folders, as `truewhite estimate` gives.

    A file that cannot be read gets a result with the status "failed", and the others go on.

    Args:
        paths: Files and folders. Folders are searched with their sub-folders.
        with_camera: Also read each photo's camera, time and settings, into its correction's `info`.
        explain: With the method "shufflenet": a folder, or one PNG file, for pictures of where it looked.
        overwrite: Replace such pictures from an earlier run.
        options: See `Options`.

    >>> import truewhite
    >>> [(result.path.name, result.status) for result in truewhite.estimate_files("sample_images")][0]
    ('astronaut_fluorescent.jpg', 'estimated')
    """
    batch, named, overwrite = Batch.of(options), as_paths(paths), as_flag("overwrite", overwrite)
    if explain is not None and batch.finding.method != "shufflenet":
        raise UsageError("--explain needs --method shufflenet, which has a map of its confidence")
    photos, others = find_photos(named)
    plan = batch.plan_estimates(photos, others, as_flag("with_camera", with_camera))
    if explain is None:
        return batch.run(plan)
    targets = shoots.explain.plan_explanations(photos, as_path("explain", explain), overwrite)
    draw = partial(
        shoots.explain.with_explanation, targets=targets, model=batch.finding.model, overwrite=overwrite
    )
    return batch.run(plan, draw)


@overload
def correct(photos: PhotoLike, **options: Unpack[PhotoOptions]) -> Array: ...


@overload
def correct(
    photos: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> list[Result]: ...


@checks_arguments(Options)
def correct(
    photos: Any, output: PathLike | None = None, *, overwrite: bool = False, **options: Unpack[Options]
) -> Array | list[Result]:
    """Write white-balanced copies as `truewhite correct` does, or without an output return the pixels.

    Args:
        photos: Files and folders. Without an output: one path, array or photo, as `apply` takes it.
        output: The folder for the copies, or the name of the copy of a single file.
        overwrite: Replace the copies of an earlier run. An original or an edited copy is never replaced.
        options: See `Options`.

    Returns:
        A `Result` for each photo. Without an output, the pixels (height, width, 3 or more) as from `apply`.

    >>> import truewhite
    >>> [result.output.name for result in truewhite.correct("sample_images", "corrected", format="jpeg")]
    ['astronaut_fluorescent.jpg', 'astronaut_tungsten.jpg', 'coffee_shade.tif']
    >>> truewhite.correct("sample_images/astronaut_fluorescent.jpg", strength=0.8).shape
    (512, 512, 3)
    """
    batch, overwrite = Batch.of(options), as_flag("overwrite", overwrite)
    if output is None:
        if isinstance(photos, str | os.PathLike) and os.path.isdir(photos):
            raise UsageError(f"{photos} is a folder; give an output folder for its copies")
        return api.correcting.corrected_pixels(photos, batch)
    return batch.run(batch.plan_corrections(as_paths(photos), as_path("output", output), overwrite))


@checks_arguments()
def to_csv(results: Iterable[Result], *, header: bool = True) -> str:
    """The table of lights that `truewhite estimate --csv` prints. Edit it, and give it back as `table`.

    Temperatures are in kelvin, and uncertainties in degrees. Save the text as UTF-8.

    >>> import truewhite
    >>> print(truewhite.to_csv(truewhite.estimate_files("sample_data/chart.dng", temperature=3200)))
    path,temperature,tint,uncertainty,method,group,x,y,note,mixing,mood
    sample_data/chart.dng,3200,0.0,,temperature,,0.4...,0.3...,,,
    <BLANKLINE>
    """
    results = as_list(results)
    if not all(isinstance(each, Result) for each in results):
        raise UsageError("results must be what estimate_files or correct returns")
    rows = [shoots.table.HEADER] * as_flag("header", header) + list(map(shoots.table.csv_row, results))
    return "".join(f"{row}\n" for row in rows)
