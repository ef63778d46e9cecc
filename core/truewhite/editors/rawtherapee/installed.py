"""Where the user's RawTherapee keeps its program, its data and its settings."""

import os
import re
import shutil
import sys
from pathlib import Path

from truewhite.editors import sidecars
from truewhite.editors.rawtherapee.keyfile import KeyFile
from truewhite.errors import TruewhiteError

_FLATPAK = "com.rawtherapee.RawTherapee"
_MAC_APP = Path("/Applications/RawTherapee.app/Contents")


def program() -> Path | None:
    """RawTherapee's command line."""
    folders = [prefix / "bin" for prefix in _flatpak_prefixes()]
    if sys.platform == "win32":
        folders = data_folders()
    if sys.platform == "darwin":
        folders = [_MAC_APP / "MacOS"]
    found = shutil.which("rawtherapee-cli", path=os.pathsep.join(map(str, [*os.get_exec_path(), *folders])))
    return Path(found) if found else None


def command(program: Path, *needed: Path) -> list[str]:
    """The words that start the program such that it can reach the paths `needed`."""
    if not any(program.is_relative_to(prefix) for prefix in _flatpak_prefixes()):
        return [os.fspath(program)]
    return ["flatpak", "run", f"--command={program.name}", *(f"--filesystem={p}" for p in needed), _FLATPAK]


def data_folders() -> list[Path]:
    """Those that may hold its bundled profiles and camconst.json, the likeliest first."""
    if sys.platform == "win32":
        versions = Path(os.environ.get("PROGRAMFILES", "C:/Program Files")).glob("RawTherapee/*/profiles")
        return sorted((each.parent for each in versions), key=lambda each: each.stat().st_mtime, reverse=True)
    if sys.platform == "darwin":
        return [_MAC_APP / "Resources/share"]
    programs = filter(None, map(shutil.which, ("rawtherapee", "rawtherapee-cli")))
    prefixes = [Path(program).resolve().parent.parent for program in programs]
    return [prefix / "share/rawtherapee" for prefix in prefixes + _flatpak_prefixes()]


def settings() -> tuple[Path | None, KeyFile]:
    """The folder of the user's settings, and the options in it."""
    folder = next((folder for folder in _settings_folders() if os.path.isfile(folder / "options")), None)
    return folder, KeyFile(key_file(folder / "options") if folder else b"")


def uses_libraw() -> bool:
    """From 5.11 on it does, unless that is switched off. The options name the version that saved them."""
    options = settings()[1]
    numbers = re.search(r"(\d+)\.(\d+)", options.get("General", "Version") or "")
    is_old = numbers is not None and tuple(map(int, numbers.groups())) < (5, 11)
    return not is_old and options.get("Raw Decoder", "EnableLibRaw") != "false"


def key_file(path: Path) -> bytes:
    """The content of a file of RawTherapee's, which is checked to be a key file."""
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


def _flatpak_prefixes() -> list[Path]:
    bases = Path.home() / ".local/share/flatpak", Path("/var/lib/flatpak")
    return [base / "app" / _FLATPAK / "current/active/files" for base in bases]
