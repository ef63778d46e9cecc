"""Tasks and their answers as messages. A pickle would let a damaged worker run code in its parent."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from truewhite.batch.jobs import Job
from truewhite.batch.result import Result
from truewhite.batch.viewing import View, Viewing
from truewhite.correction.correction import Correction
from truewhite.correction.options import AssignedLight, Rendering, Taste
from truewhite.correction.small_copy import SmallCopy
from truewhite.estimation.estimate import Estimate
from truewhite.estimation.light_map import LightMap
from truewhite.estimation.mixing import Mixing
from truewhite.estimation.options import Finding
from truewhite.estimation.restoration import Restoration
from truewhite.formats.info import PhotoInfo
from truewhite.storage.decisions import Decision

_TASKS = Job, Viewing, Finding, Taste, Rendering, AssignedLight, Decision
_ANSWERS = Result, View, Correction, Estimate, Mixing, LightMap, Restoration, PhotoInfo, SmallCopy
_TYPES = {each.__name__: each for each in (*_TASKS, *_ANSWERS)}


def pack(value: Any, parts: list[list[bytes]]) -> Any:
    """What JSON can hold. Bytes are added to the message's `parts`."""
    if isinstance(value, Path):
        return {"Path": str(value)}
    if isinstance(value, bytes):
        parts.append([value])
        return {"bytes": len(parts) - 1}
    if isinstance(value, tuple):
        return [pack(each, parts) for each in value]
    if (name := type(value).__name__) in _TYPES:
        return {name: [pack(getattr(value, field.name), parts) for field in fields(value)]}
    return value


def unpack(value: Any, parts: list[bytearray]) -> Any:
    if isinstance(value, list):
        return tuple(unpack(each, parts) for each in value)
    if not isinstance(value, dict):
        return value
    [(name, content)] = value.items()
    if name == "bytes":
        return parts[content]
    return Path(content) if name == "Path" else _TYPES[name](*unpack(content, parts))
