"""Deciding, before any photo is decoded, what `correct` will write and what it must leave alone."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from truewhite.batch.finding import FileId, Found, file_id, find_photos, real_path
from truewhite.batch.jobs import Job
from truewhite.batch.naming import output_names
from truewhite.errors import TruewhiteError, UsageError
from truewhite.files.atomic import remove_abandoned_parts
from truewhite.files.kinds import SUFFIXES, Kind, kind_of
from truewhite.files.segments import names_a_camera
from truewhite.files.source import open_source
from truewhite.files.stamp import Stamp, make_stamp, read_stamp, source_digest
from truewhite.results import Result
from truewhite.settings import FORMATS, Settings


@dataclass(frozen=True)
class _Glance:
    """What the start of a file tells. With no kind, it is no readable photo: its job will say why."""

    kind: Kind | None = None
    stamp: Stamp | None = None
    digest: str = ""
    is_from_camera: bool = False


Prepare = Callable[[list[Job]], Sequence[Job | Result]]
"""Given the job of each photo, returns in their order the jobs to run, or results where none is needed."""


def plan_estimates(paths: Sequence[Path], settings: Settings, prepare: Prepare = list) -> list[Job | Result]:
    photos, others = find_photos(paths)
    return [*others, *prepare([Job(photo.path, settings) for photo in photos])]


def plan_corrections(
    paths: Sequence[Path], output: Path, settings: Settings, overwrite: bool, prepare: Prepare = list
) -> list[Job | Result]:
    """`output` is a folder, or the name of a picture file if there is just one file to correct."""
    photos, others = find_photos(paths, output)
    glances = {photo.path: _glance(photo.path) for photo in photos}
    outputs = _outputs_among(photos, glances, output)
    named = (photo.path for photo in photos if photo in outputs and photo.is_named)
    others += [Result(path, "skipped", message="it is the output of another input") for path in named]
    photos = [photo for photo in photos if photo not in outputs]
    kinds = [glances[photo.path].kind for photo in photos]

    single = next((name for name in FORMATS if output.suffix.lower() in SUFFIXES[name]), None)
    if single and len(paths) == len(photos) == 1 and photos[0].is_named and not os.path.isdir(output):
        if kinds[0] not in ("raw", single, None):
            raise UsageError(f"{photos[0].path} keeps its format, so it cannot become {output.name}")
        settings, targets = replace(settings, format=single), [output]
    elif os.path.lexists(output) and not os.path.isdir(output):
        raise UsageError(f"{output} is not a folder")
    else:
        suffixes = [_suffix(photo.path, kind, settings) for photo, kind in zip(photos, kinds, strict=True)]
        targets = [output / name for name in output_names(photos, suffixes)]

    inputs = {file_id(photo.path) for photo in photos}
    folders = {photo.path.parent for photo in photos}
    homes = {file_id(home) for folder in folders for home in (folder, *real_path(folder).parents)}
    trees = {file_id(path) for path in paths}
    planned: list[Job | Result] = [*others]
    jobs = prepare(
        [Job(photo.path, settings, target, overwrite) for photo, target in zip(photos, targets, strict=True)]
    )
    for photo, kind, target, job in zip(photos, kinds, targets, jobs, strict=True):
        if isinstance(job, Result) or kind is None or not os.path.lexists(target):
            planned.append(job)
            continue
        existing = _glance(target)
        may_be_original = existing.is_from_camera or (
            existing.kind and _is_among_inputs(target, homes, trees)
        )
        if (may_be_original and not existing.stamp) or file_id(target) in inputs:
            planned.append(
                Result(
                    photo.path,
                    "failed",
                    message=f"its output would replace {target}, which looks like an original",
                )
            )
        else:
            planned.append(
                job if overwrite else _left_alone(job, target, existing.stamp, glances[photo.path])
            )
    return planned


def is_done(job: Job) -> bool:
    """Whether its output is there by now: from a second run, or a worker that was lost before it told."""
    if job.output is None or job.overwrite or not os.path.lexists(job.output):
        return False
    if (original := _glance(job.path)).kind is None:
        return False
    outcome = _left_alone(job, job.output, _glance(job.output).stamp, original)
    return isinstance(outcome, Job) or outcome.status == "finished"


def check_output(output: Path, suffixes: Sequence[str], inputs: Sequence[Path], overwrite: bool) -> None:
    """For a command that writes one file, before it does any work."""
    if output.suffix.lower() not in suffixes:
        raise UsageError(f"the name of {output} must end in {' or '.join(suffixes)}")
    remove_abandoned_parts(output.parent)
    if not os.path.lexists(output):
        return
    existing = _glance(output)
    if (existing.is_from_camera and not existing.stamp) or file_id(output) in map(file_id, inputs):
        raise TruewhiteError(f"{output} looks like an original, so it is never replaced")
    if not overwrite:
        raise TruewhiteError(f"{output} exists; --overwrite replaces it")


def _glance(path: Path) -> _Glance:
    try:
        with open_source(path) as source:
            kind = kind_of(path, source.data)
            return _Glance(
                kind,
                read_stamp(source.data),
                source_digest(source),
                kind == "raw" or names_a_camera(source.data),
            )
    except (OSError, ValueError, TruewhiteError):
        return _Glance()


def _outputs_among(photos: list[Found], glances: dict[Path, _Glance], output: Path) -> set[Found]:
    """What we made from these same photos, and all that we made in the output folder."""
    digests, folder = {glance.digest for glance in glances.values() if glance.kind}, real_path(output)

    def is_output(photo: Found) -> bool:
        stamp = glances[photo.path].stamp
        if stamp is None:
            return False
        return stamp.source in digests or (
            not photo.is_named and real_path(photo.path).is_relative_to(folder)
        )

    return set(filter(is_output, photos))


def _suffix(path: Path, kind: Kind | None, settings: Settings) -> str:
    if kind is None:
        return path.suffix
    suffixes = SUFFIXES[settings.format if kind == "raw" else kind]
    return path.suffix if path.suffix.lower() in suffixes else suffixes[0]


def _is_among_inputs(target: Path, homes: set[FileId | None], trees: set[FileId | None]) -> bool:
    return file_id(target.parent) in homes or any(
        file_id(folder) in trees for folder in real_path(target).parents
    )


def _left_alone(job: Job, target: Path, found: Stamp | None, original: _Glance) -> Job | Result:
    wanted = make_stamp(job.path, original.digest, job.settings, original.kind == "raw")
    if found is None or found.source != wanted.source:
        message = f"{target} exists and is not its finished copy; --overwrite replaces it"
        return Result(job.path, "failed", message=message)
    if found.settings != wanted.settings:
        used = ", ".join(f"{name} {value}" for name, value in found.settings.items()) or "the defaults"
        message = f"{target} was made with different settings ({used}); --overwrite redoes it"
    elif abs(found.modified - wanted.modified) > 2:  # memory cards keep time in steps of two seconds
        message = f"it has been modified since {target} was made; --overwrite redoes it"
    elif job.with_previews:
        return replace(job, is_finished=True)
    else:
        return Result(job.path, "finished", output=target)
    return Result(job.path, "skipped", output=target, message=message)
