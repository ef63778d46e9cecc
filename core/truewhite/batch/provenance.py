"""What bears on a corrected copy: it goes into the copy's record, and a rerun compares it.

The process that plans a batch calls this, so it imports nothing heavy until a photo needs it.
"""

import hashlib
import json
from collections.abc import Callable
from itertools import combinations
from typing import Any

from truewhite.batch.jobs import Job
from truewhite.estimation.model_files import digest_of, kind_of_model, model_for, shipped_model
from truewhite.formats import metadata
from truewhite.formats.file_types import type_of
from truewhite.formats.info import PhotoInfo
from truewhite.formats.metadata import xmp
from truewhite.formats.source import Source
from truewhite.storage.cameras import Gains
from truewhite.storage.record import Record, source_digest

ANOTHER_DECISION = "another white balance than you last chose"
# The options that a record holds by name. Stored copies rely on these names.
_FINDING = ("method", "temperature", "tint", "grey", "assume_cast", "mixed_light", "second_grey", "faded")
_RENDERING = ("format", "space", "exposure", "look")
_TASTE = ("strength", "ambience", "temperature_offset", "tint_offset")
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


def make_record(source: Source, job: Job, used_auto: bool = False) -> Record:
    """`used_auto` says that `auto` found the light, which it also does if the as-shot one is missing."""
    is_raw = type_of(source.path, source.data) == "raw"
    if job.decision:
        used = {"decision": _digest_of_json(job.decision.numbers)}
    else:
        used = _light_settings(job, is_raw, lambda: _camera_of(source), used_auto)
    used |= _not_default(job.rendering, _RENDERING if is_raw else ())
    if used.get("format") == "tiff":  # a RAW file's default, whether it was asked for or not
        del used["format"]
    if description := xmp.from_sidecars(source.path)[0]:  # not the whole file, which changes with every edit
        used["sidecar"] = _digest(description)
    return Record(source_digest(source), int(source.path.stat().st_mtime), json.loads(json.dumps(used)))


def light_digest(job: Job, info: PhotoInfo) -> str:
    """A decision's `same_as`. With it, accepting a photo does not outdate the copy that is there."""
    return _digest_of_json(_light_settings(job, info.is_raw, lambda: info.camera))


def _light_settings(
    job: Job, is_raw: bool, camera: Callable[[], str], used_auto: bool = False
) -> dict[str, Any]:
    used = _not_default(job.finding, _FINDING) | _not_default(job.taste, _TASTE)
    if assigned := job.assigned:  # with other neighbours, the same series gives another light
        xy = assigned.applied or (assigned.light if is_raw and assigned.light else assigned.cast)
        used["given"] = [assigned.method, *(round(value, 5) for value in xy or ())]
        if not (is_raw or assigned.mixing.does_nothing):
            used["given"] += [round(value, 4) for value in assigned.mixing.numbers]
        if job.taste.ambience == "auto" and assigned.mood:
            used["given"].append(round(assigned.mood, 3))
    elif job.finding.uses_model or used_auto:
        kind = kind_of_model("auto" if used_auto else job.finding.method, is_raw, job.finding.model)
        used["model"] = digest_of(model_for(kind, job.finding.model))
        if is_raw and (cameras := job.finding.camera_offsets()) and (gains := cameras.get(camera())):
            used["calibration"] = list(gains)
    if job.finding.mixed_light or job.finding.faded:
        repairing = shipped_model("faded" if job.finding.faded else "mixed-light")
        used["model"] = f"{used.get('model', '')} {digest_of(repairing)}".strip()
    return used


def difference_from(found: Record, source: Source, job: Job) -> str | None:
    """What the copy with this record was made with, if a new one would be made differently."""
    old = found.settings if found.version > 1 else _upgraded(found.settings, source, job)
    new = make_record(source, job, used_auto=job.finding.method == "as-shot" and "model" in old).settings
    changed = {name for name in old | new if old.get(name) != new.get(name)}
    if found.version == 1:  # its copies took nothing from sidecars, and still count as done
        changed.discard("sidecar")
    if "decision" in changed:
        if not (job.decision or job.was_reviewed):  # then the copy may be all that is left of it
            return "a decision from a review"
        changed &= {*_RENDERING, "sidecar"}
        light = {name: value for name, value in old.items() if name not in (*_RENDERING, "sidecar")}
        is_same = job.decision and job.decision.same_as == _digest_of_json(light)
        if changed <= {"sidecar"} and not is_same:
            return ANOTHER_DECISION
    if changed <= _CHANGES.keys():
        return " and ".join(words for name, words in _CHANGES.items() if name in changed) or None
    options = ", ".join(_as_typed(name, old[name]) for name in old if name not in (*_CHANGES, "decision"))
    return f"different settings ({options or 'the defaults'})"


def _as_typed(name: str, value: Any) -> str:
    if name == "given":
        return "a light from a series, a reference or a table"
    option = "--" + name.removeprefix("second_").replace("_", "-")
    if value is True:
        return option
    return f"{option} {','.join(map(str, value)) if isinstance(value, list) else value}"


def _not_default(options: Any, names: tuple[str, ...]) -> dict[str, Any]:
    return {
        name: getattr(options, name)
        for name in names
        if getattr(options, name) != getattr(type(options), name)
    }


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _digest_of_json(value: object) -> str:
    return _digest(json.dumps(value, sort_keys=True).encode())


def _camera_of(source: Source) -> str:
    return metadata.camera.read_capture(source.data).camera


def _upgraded(old: dict[str, Any], source: Source, job: Job) -> dict[str, Any]:
    """The settings of a version 1 record, as version 2 would have them."""
    new = {name: value for name, value in old.items() if name not in _CHANGES}
    if "given" in old or not job.finding.uses_model:
        return new
    kind = kind_of_model(job.finding.method, type_of(source.path, source.data) == "raw")
    kind = "rendered" if kind == "scene" else kind  # version 1 had no scene model
    # Version 1 names the user's model even if it is of another kind, and the shipped one did the work.
    own = job.finding.model
    was_unused = own and model_for(kind, own) != own and old.get("model") == digest_of(own)
    new["model"] = old["model"] if "model" in old and not was_unused else _MODELS_OF_VERSION_1[kind]
    if digest := old.get("calibration"):
        cameras = _cameras_with_digest(digest, job.finding.camera_offsets())
        if cameras is None:
            new["calibration"] = digest
        elif gains := cameras.get(_camera_of(source)):
            new["calibration"] = list(gains)
    return new


def _cameras_with_digest(digest: str, cameras: dict[str, Gains]) -> dict[str, Gains] | None:
    """Version 1 holds a digest of all the cameras of its day. More may have been calibrated since."""
    counts = range(len(cameras), 0, -1) if len(cameras) <= _MOST_CAMERAS else [len(cameras)]
    subsets = (dict(chosen) for count in counts for chosen in combinations(cameras.items(), count))
    return next((s for s in subsets if _digest(repr(s).encode()) == digest), None)
