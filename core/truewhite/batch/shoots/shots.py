"""Photos that have been read once: what can be worked out from that, without their pixels."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from truewhite.batch.result import Result
from truewhite.correction.assigned import for_jpeg_of
from truewhite.correction.decide import decide
from truewhite.correction.options import AssignedLight, Taste
from truewhite.estimation.estimate import Estimate
from truewhite.formats.file_types import SUFFIXES
from truewhite.formats.info import PhotoInfo

_SAME_SHOT = 2  # seconds between the times of a RAW file and its JPEG
_JPEGS = SUFFIXES["jpeg"] + SUFFIXES["heic"]  # cameras save either beside a RAW file


class Shot(NamedTuple):
    path: Path
    own: Estimate  # of this photo by itself
    info: PhotoInfo
    signature: tuple[float, ...] | None = None  # of its colours

    def for_its_jpeg(self, assigned: AssignedLight, taste: Taste) -> AssignedLight:
        """The light for the camera's JPEG of this RAW file, so that the two come out alike."""
        return for_jpeg_of(decide(assigned, self.info, taste), assigned)


def shots_among(results: Iterable[Result]) -> list[Shot]:
    return [
        Shot(each.path, found.estimate, found.info, each.signature)
        for each in results
        if (found := each.correction)
    ]


def may_be_paired(paths: list[Path]) -> list[Path]:
    """The RAW files and JPEGs that share a name with one of the other sort."""
    raws, jpegs = (
        {_name(path) for path in paths if path.suffix.lower() in kind} for kind in (SUFFIXES["raw"], _JPEGS)
    )
    return [path for path in paths if _name(path) in raws and _name(path) in jpegs]


def raw_files_of_jpegs(shots: list[Shot]) -> dict[Path, Shot]:
    """RAW+JPEG pairs have one name and one capture time, or with no time, one folder."""
    raws = defaultdict(list)
    for shot in shots:
        if shot.info.is_raw and shot.info.as_shot:
            raws[_name(shot.path)].append(shot)
    jpegs = (shot for shot in shots if shot.path.suffix.lower() in _JPEGS)
    return {jpeg.path: raw for jpeg in jpegs for raw in raws[_name(jpeg.path)] if _are_one_shot(raw, jpeg)}


def _are_one_shot(raw: Shot, jpeg: Shot) -> bool:
    if raw.info.time is None or jpeg.info.time is None:
        return raw.path.parent == jpeg.path.parent
    return abs(raw.info.time - jpeg.info.time) <= _SAME_SHOT


def _name(path: Path) -> str:
    return path.stem.casefold()
