"""What bears on a corrected copy: it goes into the copy's record, and a rerun compares it.

The process that plans a batch calls this, so it imports nothing heavy until a photo needs it.
"""

import hashlib
import json
from dataclasses import asdict
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import Any

from truewhite.formats.metadata import xmp
from truewhite.formats.source import Source
from truewhite.settings import VARIANTS, Settings, shipped_model
from truewhite.storage.cameras import Gains, cameras_for
from truewhite.storage.record import Record, source_digest

_RAW_ONLY = ("format", "space", "exposure")
_RECORDED_BY_EFFECT = ("model", "calibration", "cameras", "given")
_CHANGES = {
    "model": "another model",
    "calibration": "another calibration of its camera",
    "sidecar": "other ratings or keywords in its sidecar",
}
_MODELS_OF_VERSION_1 = {  # its records do not name the shipped model
    "sensor": "b84feb461a23",
    "rendered": "2765c4f5c789",
    "luminance-table": "9ba4ed7fd1b2",
    "luminance-net": "bb306c2b7cbc",
    "shufflenet": "d0ce8e36e781",
}
_MOST_CAMERAS = 10  # among which to look for those of an old record


def make_record(source: Source, settings: Settings, is_raw: bool, fell_back: bool = False) -> Record:
    """`fell_back` says that `auto` stood in for a missing as-shot white balance."""
    defaults = asdict(Settings())
    used = {
        name: value
        for name, value in asdict(settings).items()
        if value != defaults[name] and name not in _RECORDED_BY_EFFECT and (is_raw or name not in _RAW_ONLY)
    }
    if given := settings.given:  # with other neighbours, the same series gives another light
        xy = given.applied or (given.light if is_raw and given.light else given.cast)
        used["given"] = [given.method, *(round(value, 5) for value in xy or ())]
    elif kind := _kind_of_model(settings, is_raw, fell_back):
        model = _model_in_use(kind, settings)
        used["model"] = _digest_of_model(model, model.stat().st_mtime_ns)  # its path is private
        if is_raw and (gains := _gains_of_camera(source, cameras_for(settings))):
            used["calibration"] = gains
    if description := xmp.from_sidecars(source.path)[0]:  # not the whole file, which changes with every edit
        used["sidecar"] = _digest(description)
    return Record(source_digest(source), int(source.path.stat().st_mtime), json.loads(json.dumps(used)))


def difference_from(found: Record, source: Source, settings: Settings, is_raw: bool) -> str | None:
    """What the copy with this record was made with, if a new one would be made differently."""
    old = found.settings if found.version > 1 else _upgraded(found.settings, source, settings, is_raw)
    fell_back = settings.method == "as-shot" and "model" in old
    new = make_record(source, settings, is_raw, fell_back).settings
    changed = {name for name in old | new if old.get(name) != new.get(name)}
    if found.version == 1:  # its copies took nothing from sidecars, and still count as done
        changed.discard("sidecar")
    if changed <= _CHANGES.keys():
        return " and ".join(words for name, words in _CHANGES.items() if name in changed) or None
    options = ", ".join(f"{name} {value}" for name, value in old.items() if name not in _CHANGES)
    return f"different settings ({options or 'the defaults'})"


def _kind_of_model(settings: Settings, is_raw: bool, fell_back: bool = False) -> str | None:
    if settings.is_auto or fell_back:
        return "sensor" if is_raw else "rendered"
    return settings.method if settings.method in VARIANTS else None


def _model_in_use(kind: str, settings: Settings) -> Path:
    if settings.model is None:
        return shipped_model(kind)
    from truewhite.estimation.model import model_for

    return model_for(kind, Path(settings.model))


@lru_cache(maxsize=4)
def _digest_of_model(model: Path, modified: int) -> str:
    return _digest(model.read_bytes())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _gains_of_camera(source: Source, cameras: dict[str, Gains]) -> list[float] | None:
    if not cameras:
        return None
    from truewhite.formats.metadata.camera import camera_and_time

    gains = cameras.get(camera_and_time(source.data)[0])
    return list(gains) if gains else None


def _upgraded(old: dict[str, Any], source: Source, settings: Settings, is_raw: bool) -> dict[str, Any]:
    """The settings of a version 1 record, as version 2 would have them."""
    new = {name: value for name, value in old.items() if name not in _CHANGES}
    if "given" in old or not (kind := _kind_of_model(settings, is_raw)):
        return new
    new["model"] = old.get("model", _MODELS_OF_VERSION_1[kind])
    if digest := old.get("calibration"):
        cameras = _cameras_with_digest(digest, cameras_for(settings))
        if gains := digest if cameras is None else _gains_of_camera(source, cameras):
            new["calibration"] = gains
    return new


def _cameras_with_digest(digest: str, cameras: dict[str, Gains]) -> dict[str, Gains] | None:
    """Version 1 holds a digest of all the cameras of its day. More may have been calibrated since."""
    counts = range(len(cameras), 0, -1) if len(cameras) <= _MOST_CAMERAS else [len(cameras)]
    subsets = (dict(chosen) for count in counts for chosen in combinations(cameras.items(), count))
    return next((s for s in subsets if _digest(repr(s).encode()) == digest), None)
