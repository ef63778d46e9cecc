"""What the user's RawTherapee does by itself: the profile that it starts a photo with, and its matrices."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from truewhite.errors import TruewhiteError
from truewhite_hosts import sidecars
from truewhite_hosts.rawtherapee.keyfile import KeyFile

_FACTORY = "${G}/Auto-Matched Curve - ISO Low"
# For where RawTherapee's own files are out of reach: the tone curve of the photo's embedded JPEG.
_NOT_FLAT = b"[Exposure]\nHistogramMatching=true\n"
_FLATPAK = "com.rawtherapee.RawTherapee"


@cache
def default_profile(is_raw: bool) -> tuple[bytes, str | None]:
    """The profile, and a note if it is not the user's."""
    settings, options = _settings()

    def option(key: str, default: str) -> str:
        return (options.get("Profiles", key) or default).replace("\\\\", "/")

    name = option("RawDefault", _FACTORY) if is_raw else option("ImgDefault", "Neutral")
    if name == "Neutral":
        return b"", None
    own = [settings / option("Directory", "profiles")] if settings else []
    folders = {"${U}": own, "${G}": _bundled_folders()}.get(name[:4], own + _bundled_folders())
    for folder in folders:
        if os.path.isfile(path := folder / f"{name.removeprefix('${U}/').removeprefix('${G}/')}.pp3"):
            return _content(path), None
    note = (
        None if name == _FACTORY else f'RawTherapee\'s default profile "{name}" is no file that we can find'
    )
    return _NOT_FLAT * is_raw, note


@cache
def reads_tuning() -> bool:
    """From 5.11 on it reads DNGs through LibRaw, which applies their corrections for the single body."""
    options = _settings()[1]
    version = options.get("General", "Version") or ""
    if not version and (program := shutil.which("rawtherapee-cli")):
        version = subprocess.run(
            [program, "--version"], capture_output=True, text=True, errors="replace"
        ).stdout
    numbers = re.search(r"(\d+)\.(\d+)", version)
    is_old = numbers is not None and tuple(map(int, numbers.groups())) < (5, 11)
    return not is_old and options.get("Raw Decoder", "EnableLibRaw") != "false"


def _settings() -> tuple[Path | None, KeyFile]:
    folder = next((folder for folder in _settings_folders() if os.path.isfile(folder / "options")), None)
    return folder, KeyFile(_content(folder / "options") if folder else b"")


def _content(path: Path) -> bytes:
    try:
        content = sidecars.read(path) or b""
        KeyFile(content)
    except (OSError, TruewhiteError) as error:
        raise TruewhiteError(f"cannot read {path}: {error}") from error
    return content


def _settings_folders() -> list[Path]:
    if named := os.environ.get("RT_SETTINGS"):
        return [Path(named)]
    home = Path.home()
    if sys.platform == "win32":
        return [Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local") / "RawTherapee"]
    if sys.platform == "darwin":
        return [home / "Library/Application Support/RawTherapee/config"]
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    return [config / "RawTherapee", home / ".var/app" / _FLATPAK / "config/RawTherapee"]


def _bundled_folders() -> list[Path]:
    if sys.platform == "win32":
        versions = Path(os.environ.get("PROGRAMFILES", "C:/Program Files")).glob("RawTherapee/*/profiles")
        return sorted(versions, key=lambda folder: folder.stat().st_mtime, reverse=True)
    if sys.platform == "darwin":
        return [Path("/Applications/RawTherapee.app/Contents/Resources/share/profiles")]
    programs = filter(None, map(shutil.which, ("rawtherapee", "rawtherapee-cli")))
    flatpaks = Path.home() / ".local/share/flatpak", Path("/var/lib/flatpak")
    prefixes = [Path(program).resolve().parent.parent for program in programs]
    prefixes += [base / "app" / _FLATPAK / "current/active/files" for base in flatpaks]
    return [prefix / "share/rawtherapee/profiles" for prefix in prefixes]
