"""Which model file a method uses. A rerun asks this without loading the runtime."""

import hashlib
from functools import lru_cache
from pathlib import Path

from truewhite import estimation


def shipped_model(kind: str) -> Path:
    return Path(__file__).parents[1] / "models" / f"{kind}.onnx"


def kind_of_model(method: str, is_raw: bool, own: Path | None = None) -> str:
    """`auto` has a model for RAW files, and one that looks at the scene in rendered pictures.

    A user's `own` model of rendered pictures' histograms knows their subjects better, and works alone.
    """
    if method != "auto":
        return method
    return "sensor" if is_raw else "rendered" if own and model_for("rendered", own) == own else "scene"


def model_for(kind: str, own: Path | None) -> Path:
    """The user's `own` model stands in for the shipped one of its kind."""
    return own if own and estimation.model.load(own)[0] == kind else shipped_model(kind)


def digest_of(path: Path) -> str:
    """It tells models apart without giving away their paths, which are private."""
    return _digest(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _digest(path: Path, modified: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]
