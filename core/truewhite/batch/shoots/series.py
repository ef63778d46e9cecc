"""Putting a shoot in order, and giving each photo the light of its series."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path

import numpy as np

from truewhite.batch.jobs import Job
from truewhite.batch.result import Result
from truewhite.batch.shoots.shots import Shot, raw_files_of_jpegs, shots_among
from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.correction import series
from truewhite.correction.decide import decide
from truewhite.correction.grouping import Frames, group_frames
from truewhite.correction.options import AssignedLight, Taste
from truewhite.estimation.chroma import chroma_to_xy, from_chroma, xy_to_chroma
from truewhite.estimation.estimate import UNSURE
from truewhite.estimation.mixing import NO_MIXING, Mixing
from truewhite.estimation.signature import UNKNOWN

_PAUSE = 1800  # seconds that end a series, unless its frames are usually that far apart
_PLAIN, _NO_ANSWER = 6.0, 300.0  # uncertainties for methods that give none, and for photos that gave no light
_SUREST = 2.0  # degrees: whatever a model claims, one frame's light says no more than this of the next
_VAGUEST = 10.0  # a rendered picture that is in more doubt still tells orange from white


def as_series(jobs: list[Job], surveyed: list[Result], mode: str, taste: Taste) -> list[Job | Result]:
    lights = assign_series(surveyed, mode, taste)
    planned: list[Job | Result] = []
    for job, result in zip(jobs, surveyed, strict=True):
        assigned = lights.get(job.path)
        if not result.correction:
            planned.append(result)
        elif job.output or job.preview_side or not assigned:
            planned.append(replace(job, assigned=assigned))
        else:  # no need to decode it again
            correction = decide(assigned, result.correction.info, taste)
            planned.append(replace(result, correction=correction, message=None, signature=None))
    return planned


def assign_series(surveyed: list[Result], mode: str, taste: Taste) -> dict[Path, AssignedLight]:
    """As `series_lights`, with each camera's JPEG following its RAW file."""
    shots = shots_among(surveyed)
    raws = raw_files_of_jpegs(shots)
    lights = series_lights([shot for shot in shots if shot.path not in raws], mode)
    return lights | {
        jpeg: raw.for_its_jpeg(lights[raw.path], taste) for jpeg, raw in raws.items() if raw.path in lights
    }


def series_lights(shots: list[Shot], mode: str) -> dict[Path, AssignedLight]:
    """The light of each photo, but for those with no light in their whole group."""
    lights: dict[Path, AssignedLight] = {}
    numbers = count(1)
    for run, gaps in _runs(shots, is_split=mode != "lock"):
        own = xy_to_chroma(np.array([shot.own.xy for shot in run]))
        doubt = np.array([_uncertainty_of(shot) for shot in run])
        answered = np.flatnonzero(doubt < _NO_ANSWER)
        if not len(answered):
            continue
        # A black or blown frame goes with the one before it.
        sources = answered[np.maximum(np.searchsorted(answered, range(len(run)), "right") - 1, 0)]
        own = votes = own[sources]
        if mode == "auto":
            signatures = np.array([run[index].signature or UNKNOWN for index in sources])
            exposures = np.array([run[index].info.exposure_value for index in sources], float)
            parts, votes = group_frames(Frames(own, doubt, signatures, gaps, exposures), run[0].info.is_raw)
        else:
            parts = series.split_at_jumps(own) if mode == "smooth" else [slice(None)]
        for part in parts:
            shared = (series.smoothed_lights if mode == "smooth" else series.pooled_light)(
                votes[part], doubt[part]
            )
            assigned = _assign(
                run[part], np.broadcast_to(shared, own[part].shape), own[part], doubt[part], next(numbers)
            )
            mixings, moods = _mixings(run[part], doubt[part], mode), _moods(run[part], doubt[part], mode)
            for (path, light), mixing, mood in zip(assigned, mixings, moods, strict=True):
                lights[path] = replace(light, mixing=mixing, mood=mood)
    return lights


def _means(values: Array, weights: Array, mode: str) -> Array:
    """For each frame, the weighted mean of the values (frames, n) that it shares in."""
    if mode == "smooth":
        return series.running_mean(values, weights)
    return np.broadcast_to(np.average(values, axis=0, weights=weights), values.shape)


def _mixings(shots: list[Shot], doubt: Array, mode: str) -> list[Mixing]:
    """Each is a weighted mean of the frames' own, so it leaves greys grey as they do."""
    own = np.array([shot.own.mixing.numbers for shot in shots])
    if (own == NO_MIXING.numbers).all():
        return [NO_MIXING] * len(shots)
    return [Mixing.of(*numbers) for numbers in _means(own, doubt**-2.0, mode)]


def _moods(shots: list[Shot], doubt: Array, mode: str) -> list[float | None]:
    own = np.array([shot.own.mood for shot in shots], float)
    known = np.flatnonzero(~np.isnan(own))
    if not len(known):
        return [None] * len(shots)
    filled = np.interp(range(len(shots)), known, own[known])  # a black frame has none
    return list(_means(filled[:, None], doubt**-2.0, mode).clip(0, 1).ravel().tolist())


def _uncertainty_of(shot: Shot) -> float:
    if shot.own.uncertainty is not None:
        return float(np.clip(shot.own.uncertainty, _SUREST, np.inf if shot.own.risk is None else _VAGUEST))
    return _NO_ANSWER if _found_no_light(shot) else _PLAIN


def _found_no_light(shot: Shot) -> bool:
    return shot.own.note is not None and shot.own.method in ("as-shot", "daylight")


def _assign(
    shots: list[Shot], shared: Array, own: Array, doubt: Array, group: int
) -> Iterator[tuple[Path, AssignedLight]]:
    # Frames of one scene err alike, so the group is no surer than its frames. One that differs gets a look.
    usual = np.mean(doubt[doubt < _NO_ANSWER] ** -2.0) ** -0.5
    distances = angular_error(from_chroma(shared), from_chroma(own)).tolist()
    leader = next(shot.own for shot in shots if not _found_no_light(shot))
    for shot, (x, y), degrees in zip(shots, chroma_to_xy(shared).tolist(), distances, strict=True):
        assigned = AssignedLight(leader.method, (x, y), (x, y), group=group, calibration=shot.own.calibration)
        if leader.uncertainty:
            risk = shot.own.risk if degrees <= UNSURE else None  # then the uncertainty decides
            assigned = replace(assigned, uncertainty=max(float(usual), degrees), risk=risk)
        yield shot.path, assigned


def _runs(shots: list[Shot], is_split: bool) -> Iterator[tuple[list[Shot], Array]]:
    """Photos whose lights can be compared, in shooting order, with the seconds before each."""
    families = defaultdict(list)
    for shot in sorted(shots, key=lambda shot: (shot.info.time or 0, file_order(shot.path))):
        camera = None if shot.info.has_camera_matrix else shot.info.camera
        place = shot.path.parent if is_split and shot.info.time is None else None
        has_flash = is_split and bool(shot.info.flash_fired)
        families[shot.info.kind, camera, place, has_flash].append(shot)
    for family in families.values():
        gaps = np.diff(np.array([shot.info.time for shot in family], float), prepend=np.nan)
        pause = max(_PAUSE, 3 * np.median(gaps[1:])) if len(family) > 10 else _PAUSE
        starts = np.flatnonzero(gaps > pause).tolist() if is_split else []
        for start, end in pairwise([0, *starts, len(family)]):
            yield family[start:end], gaps[start:end]


def file_order(path: Path) -> str:
    """frame9 comes before frame10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path).casefold())
