"""RawTherapee's sidecar, IMG.EXT.pp3."""

from functools import cache
from pathlib import Path

import numpy as np

from truewhite.batch.result import Result
from truewhite.color import Array
from truewhite.color.locus import outermost_settings, temperature_and_green
from truewhite.color.spaces import SRGB
from truewhite.editors import sidecars
from truewhite.editors.limits import beyond_sliders
from truewhite.editors.rawtherapee import installed
from truewhite.editors.rawtherapee.defaults import default_profile
from truewhite.editors.rawtherapee.keyfile import KeyFile
from truewhite.editors.rawtherapee.matrices import Matrices
from truewhite.editors.white_balance import EditorWhiteBalance
from truewhite.errors import NothingToBalance, TruewhiteError
from truewhite.formats.file_types import CONVERTIBLE, SUFFIXES

_GROUP, _MARK = "White Balance", ("Truewhite", "WhiteBalance")
_METHOD = "Truewhite", "Method"
_VISIBLE = 0.5  # degrees
_CORRELATION = ("Auto", "autitcgreen")
_AUTOMATIC = (None, "Camera", "autold", *_CORRELATION)
# The controls that leave the method as it is when they are moved, and where they start.
_UNTUNED = {"Enabled": "true", "Equal": "1", "TemperatureBias": "0"}
_UNTUNED_CORRELATION = {
    "Itcwb_green": "0",
    "Itcwb_rangegreen": "1",
    "Itcwb_nopurple": "false",
    "Itcwb_alg": "false",
    "Itcwb_prim": "beta",
}
_OBSERVER = "TEN_DEGREES"  # 5.9 knows no other, so this suits every version since
_NOT_OPENED = {suffix for name in CONVERTIBLE for suffix in SUFFIXES[name]}  # only some builds open JPEG XL
_NOT_INSTALLED = (
    "found no rawtherapee-cli, so the values assume each RAW file's own colour matrix; RawTherapee "
    "prefers its own for some cameras, so run this again where it is installed"
)


class Writer(sidecars.SidecarWriter):
    def write(self, result: Result, balance: EditorWhiteBalance) -> Result:
        if result.path.suffix.lower() in _NOT_OPENED:
            raise NothingToBalance("RawTherapee's sidecars are for RAW, TIFF, JPEG and PNG files")
        if balance.info.gains_in_data == "undone" and not installed.uses_libraw():
            balance = EditorWhiteBalance(1 / np.array(balance.multipliers()), balance.info)
        matrix, notes = _matrix(result.path, balance)
        temperature, green, equalizer, leaves_cast = _sliders(balance, matrix)
        values = {
            "Enabled": "true",
            "Setting": "Camera" if balance.is_white and not balance.info.is_raw else "Custom",
            "Temperature": str(temperature),
            "Green": f"{green:.4f}",
            "Equal": f"{equalizer:g}",
            "StandardObserver": _OBSERVER,
        }
        if leaves_cast:
            notes.append(beyond_sliders("RawTherapee"))

        def merge(existing: bytes | None) -> bytes | None:
            if existing is None:
                existing, note = default_profile(balance.info.is_raw)
                notes.extend(filter(None, [note]))
                profile = KeyFile(existing)
            else:
                profile = KeyFile(existing)
                if all(profile.get(_GROUP, key) == value for key, value in values.items()):
                    return None
                if not (self.overwrite or _is_untouched(profile) or _is_ours(profile)):
                    raise sidecars.SetByHand
            stored = profile.get(*_METHOD)
            if (method := self.method_to_store(stored if _is_ours(profile) else None, result)) or stored:
                profile.set(*_METHOD, method or "")
            for key, value in values.items():
                profile.set(_GROUP, key, value)
            profile.set(*_MARK, _mark(profile))
            return bytes(profile)

        sidecar = result.path.with_name(f"{result.path.name}.pp3")
        return sidecars.with_note(
            sidecars.merge_into(sidecar, result, merge), "; ".join(dict.fromkeys(notes))
        )

    def advice(self) -> str | None:
        has_raw = any(photo.path.suffix.lower() in SUFFIXES["raw"] for photo in self.photos)
        return _NOT_INSTALLED if has_raw and not installed.program() else None


def _sliders(balance: EditorWhiteBalance, matrix: Array) -> tuple[int, float, float, bool]:
    """The temperature, green and blue/red equalizer that come nearest, and whether they leave a cast."""
    # RawTherapee's light is in linear sRGB, and it divides a JPEG's encoded values by that.
    from_srgb = matrix @ SRGB.to_xyz() if balance.info.is_raw else np.eye(3)
    light = np.linalg.solve(from_srgb, balance.light ** (1 / balance.info.gamma))
    temperature, green, is_reached = temperature_and_green(light)
    if is_reached:
        return temperature, green, 1, False
    settings, lights = outermost_settings()
    best, leaves_cast = balance.nearest_of(np.maximum(lights @ from_srgb.T, 0) ** balance.info.gamma)
    kelvin, green, equalizer = settings[best]
    return round(kelvin), green, equalizer, leaves_cast


def _matrix(photo: Path, balance: EditorWhiteBalance) -> tuple[Array, list[str]]:
    """RawTherapee's matrix from XYZ to the photo's RGB, and notes on what had to be assumed for it."""
    notes = []
    if balance.info.is_raw and len(balance.info.model_matrix) == 3 and (matrices := _matrices()):
        try:
            return matrices.of(photo, balance), []
        except TruewhiteError as error:
            notes.append(f"it may keep a slight cast, as RawTherapee could not be tried on it: {error}")
    if balance.info.gains_in_data:
        return balance.matrix(untuned=True), notes
    # LibRaw applies a DNG's corrections for the single body, and RawTherapee's older decoder does not.
    untuned = balance.body_tuning > 0.01 and not installed.uses_libraw()
    if balance.body_tuning > _VISIBLE:
        versions = "5.10 or older" if untuned else "5.11 or newer"
        notes.append(f"this DNG's values suit only RawTherapee {versions}; with another, run this again")
    return balance.matrix(untuned), notes


@cache
def _matrices() -> Matrices | None:
    program = installed.program()
    return Matrices(program) if program else None


def _is_untouched(profile: KeyFile) -> bool:
    """Whether it has the camera's or an automatic white balance, with no tuning."""
    method = profile.get(_GROUP, "Setting")
    untuned = _UNTUNED | (_UNTUNED_CORRELATION if method in _CORRELATION else {})
    return method in _AUTOMATIC and all(
        _meaning(profile.get(_GROUP, key) or start) == _meaning(start) for key, start in untuned.items()
    )


def _meaning(value: str) -> float | str:
    """Key files may spell a switch as a word or as a number."""
    try:
        return round(float({"true": "1", "false": "0"}.get(value, value)), 4)
    except ValueError:
        return value


def _is_ours(profile: KeyFile) -> bool:
    return profile.get(*_MARK) == _mark(profile) and profile.get(_GROUP, "StandardObserver") == _OBSERVER


def _mark(profile: KeyFile) -> str:
    keys = "Enabled", "Setting", "Temperature", "Green", "Equal"
    return sidecars.mark(" ".join(profile.get(_GROUP, key) or "" for key in keys))
