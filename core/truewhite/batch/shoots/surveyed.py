"""Photos that have been read once: what can be worked out from that, without their pixels."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from truewhite.batch.jobs import Job
from truewhite.color import Array
from truewhite.color.xyz import xy_to_xyz, xyz_to_xy
from truewhite.correction.taste import light_that_leaves
from truewhite.editors.white_balance import calibration_of
from truewhite.estimation.measure import estimate_light, kind_of_file
from truewhite.estimation.sample import Sample
from truewhite.formats.file_types import SUFFIXES
from truewhite.results import Estimate, PhotoInfo, Result
from truewhite.settings import AssignedLight, Chromaticity, Settings

_SAME_SHOT = 2  # seconds between the times of a RAW file and its JPEG


@dataclass(frozen=True, eq=False)
class Shot:
    path: Path
    own: Estimate
    capture: PhotoInfo

    @property
    def kind(self) -> str:
        return kind_of_file(self.capture.is_raw, self.capture.matrix_is_unknown)

    @property
    def carries_between_cameras(self) -> bool:
        """A RAW file's light does, through the matrices. A JPEG's cast is what its own camera left in it."""
        return self.capture.is_raw and not self.capture.matrix_is_unknown

    @cached_property
    def _sample(self) -> Sample:
        capture = self.capture
        calibration = calibration_of(capture)
        as_shot = None if capture.as_shot is None else np.array(capture.as_shot)
        return Sample(np.empty((0, 0, 3)), np.empty((0, 0), bool), calibration, as_shot, capture.is_raw)

    def estimate(self, settings: Settings) -> Estimate:
        """With the light that `settings` give."""
        return estimate_light(self._sample, settings)

    def cast(self, light: Iterable[float]) -> Chromaticity | None:
        """The colour that this light has in the camera's own JPEG."""
        as_shot = self._sample.as_shot
        return None if as_shot is None else _chromaticity(self._balanced(np.array(light), as_shot))

    def for_its_jpeg(self, given: AssignedLight, settings: Settings) -> AssignedLight:
        """What makes white surfaces in the camera's JPEG come out as in this RAW file under `given`."""
        found = self.estimate(replace(settings, given=given))
        cast = applied = self.cast(found.illuminant)
        if cast and found.applied:
            # A JPEG is not corrected in the sensor's primaries, so the same light would leave another cast.
            wanted = self._balanced(np.array(found.illuminant), np.array(found.applied))
            applied = _chromaticity(light_that_leaves(wanted, xy_to_xyz(np.array(cast))))
        return replace(given, light=None, cast=cast, applied=applied, origin=None)

    def _balanced(self, color: Array, white: Array) -> Array:
        """A colour of the sensor's in XYZ, once the light `white` has been made white."""
        return np.asarray(self._sample.calibration.balanced_to_xyz(white) @ (color / white))


def _chromaticity(xyz: Array) -> Chromaticity:
    x, y = xyz_to_xy(np.maximum(xyz, 1e-3 * xyz.max())).tolist()
    return x, y


def shots_among(results: Iterable[Result]) -> list[Shot]:
    return [
        Shot(each.path, each.estimate, each.capture) for each in results if each.estimate and each.capture
    ]


def with_light(job: Job, given: AssignedLight) -> Job:
    return replace(job, settings=replace(job.settings, given=given))


def may_be_paired(paths: list[Path]) -> list[Path]:
    """The RAW files and JPEGs that share a name with one of the other sort."""
    raws, jpegs = (
        {_name(path) for path in paths if path.suffix.lower() in SUFFIXES[kind]} for kind in ("raw", "jpeg")
    )
    return [path for path in paths if _name(path) in raws and _name(path) in jpegs]


def raw_files_of_jpegs(shots: list[Shot]) -> dict[Path, Shot]:
    """RAW+JPEG pairs have one name and one capture time, or with no time, one folder."""
    raws = defaultdict(list)
    for shot in shots:
        if shot.capture.is_raw and shot.capture.as_shot:
            raws[_name(shot.path)].append(shot)
    jpegs = (shot for shot in shots if shot.path.suffix.lower() in SUFFIXES["jpeg"])
    return {jpeg.path: raw for jpeg in jpegs for raw in raws[_name(jpeg.path)] if _are_one_shot(raw, jpeg)}


def _are_one_shot(raw: Shot, jpeg: Shot) -> bool:
    if raw.capture.time is None or jpeg.capture.time is None:
        return raw.path.parent == jpeg.path.parent
    return abs(raw.capture.time - jpeg.capture.time) <= _SAME_SHOT


def _name(path: Path) -> str:
    return path.stem.casefold()
