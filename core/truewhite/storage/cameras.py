"""The file in which `truewhite calibrate` keeps each camera body's offset."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_config_path

from truewhite.errors import TruewhiteError
from truewhite.storage.atomic import rewrite

VERSION = 1
_TIMEOUT = 60  # seconds
Gains = tuple[float, float]  # on the red and the blue of an estimated light


def location() -> Path:
    return (
        Path(os.environ.get("TRUEWHITE_HOME") or user_config_path("truewhite", appauthor=False))
        / "cameras.json"
    )


def read_cameras() -> dict[str, Gains]:
    if not os.path.isfile(path := location()):
        return {}
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] != VERSION:
            raise TruewhiteError(f"{path} is from a later version of Truewhite; update this one")
        cameras = {
            name: (float(gains["red"]), float(gains["blue"])) for name, gains in stored["cameras"].items()
        }
        if not all(0.25 < gain < 4 for gains in cameras.values() for gain in gains):
            raise ValueError
    except OSError as error:
        raise TruewhiteError(f"{path}: {error.strerror}") from error
    except ValueError, LookupError, TypeError, AttributeError:
        raise TruewhiteError(f"{path} is damaged; delete it and calibrate again") from None
    return cameras


def write_cameras(cameras: dict[str, Gains]) -> None:
    entries = {name: {"red": red, "blue": blue} for name, (red, blue) in sorted(cameras.items())}
    rewrite(location(), json.dumps({"version": VERSION, "cameras": entries}, indent=2).encode() + b"\n")


@contextmanager
def editing_cameras() -> Iterator[dict[str, Gains]]:
    """The cameras, to change in place. Other runs wait meanwhile, so that none undoes another's change."""
    import filelock  # noqa: PLC0415  # slow, and only `calibrate` needs it

    try:
        location().parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{location()}.lock", timeout=_TIMEOUT):
            cameras = read_cameras()
            yield cameras
            write_cameras(cameras)
    except filelock.Timeout:
        raise TruewhiteError(f"cannot write {location()}: another run keeps it locked") from None
    except OSError as error:
        raise TruewhiteError(f"cannot write {location()}: {error.strerror}") from error
