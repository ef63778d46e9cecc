"""IMG.xmp, and for a DNG, a copy that holds the same settings."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from truewhite.batch.inputs import InputFile
from truewhite.batch.naming import output_names
from truewhite.batch.result import Result
from truewhite.editors import ownership, sidecars
from truewhite.editors.white_balance import EditorWhiteBalance
from truewhite.editors.xmp_packet import EMPTY, Fields, Packet
from truewhite.errors import NothingToBalance, TruewhiteError
from truewhite.formats import tiff_structure
from truewhite.formats.file_types import is_dng
from truewhite.formats.source import Source, open_source
from truewhite.formats.tiff_editor import TiffEditor
from truewhite.formats.tiff_structure import Tag
from truewhite.storage.atomic import atomic_write
from truewhite.storage.record import source_digest

_MARK, _SOURCE = "truewhite:WhiteBalance", "truewhite:Source"
_KEYS = "crs:WhiteBalance", "crs:Temperature", "crs:Tint"
_AUTOMATIC = (None, "As Shot", "Auto")
_KELVINS, _TINTS = (2000, 50000), (-150, 150)


class Writer:
    """For one batch, since its photos must not share a sidecar or a copy's name."""

    def __init__(self, photos: Sequence[InputFile], output: Path | None, overwrite: bool) -> None:
        self._output, self._overwrite = output, overwrite
        dngs = [photo for photo in photos if _suffix(photo.path) == ".dng"]
        names = output_names(dngs, [photo.path.suffix for photo in dngs])
        self._copies = {photo.path: name for photo, name in zip(dngs, names, strict=True)}
        self._neighbours = ownership.Neighbours()

    def __call__(self, result: Result, terms: EditorWhiteBalance) -> Result:
        if not terms.info.is_raw:
            raise NothingToBalance("Adobe's programs read sidecars only for RAW files")
        if terms.info.matrix_is_unknown:
            raise TruewhiteError("its camera's matrix is not known, and Adobe's temperature depends on it")
        temperature, tint = map(round, terms.temperature_and_tint())
        held = sorted((*_KELVINS, temperature))[1], sorted((*_TINTS, tint))[1]
        values = ["Custom", str(held[0]), f"{held[1]:+}" if held[1] else "0"]
        if result.path in self._copies:
            result = self._copy(result, values)
        else:
            result = self._sidecar(result, terms.info.camera, values)
        return sidecars.noted(
            result, None if held == (temperature, tint) else "its light lies beyond Adobe's sliders"
        )

    def _sidecar(self, result: Result, camera: str, values: list[str]) -> Result:
        photo = result.path
        with sidecars.wrap_sidecar_errors(photo.parent):
            neighbours = self._neighbours.of(photo)

        def merge(existing: bytes | None) -> bytes | None:
            packet = Packet(existing or EMPTY, "crs", "photoshop", "truewhite")
            ownership.check_short_name(photo, camera, packet.fields, neighbours)
            if not self._set(packet.fields, values):
                return None
            packet.fields.set(ownership.EXTENSION, photo.suffix[1:].upper())
            return bytes(packet)

        return sidecars.merged(result, ownership.short_name_for(photo, neighbours), merge)

    def _copy(self, result: Result, values: list[str]) -> Result:
        if self._output is None:
            raise TruewhiteError(
                "Adobe's programs ignore a sidecar beside a DNG; -o DIR writes a copy with the settings"
            )
        target = self._output / self._copies[result.path]
        sidecars.check_outside_libraries(target)
        with sidecars.wrap_sidecar_errors(result.path), open_source(result.path) as original:
            digest = source_digest(original)
        # An earlier copy may have been edited since, so the settings go into it.
        is_rerun = os.path.lexists(target)
        base = target if is_rerun else result.path
        with sidecars.wrap_sidecar_errors(base), open_source(base) as source:
            state = _state(base)
            if not is_dng(source.data):
                raise TruewhiteError("it is no DNG")
            packet = Packet(
                tiff_structure.first_directory(source.data).value(Tag.XMP).rstrip(b"\0") or EMPTY,
                "crs",
                "truewhite",
            )
            if is_rerun and packet.fields.get(_SOURCE) != digest:
                raise TruewhiteError("it is not our copy of this photo")
            packet.fields.set(_SOURCE, digest)
            if not self._set(packet.fields, values) and is_rerun:
                return replace(result, status="finished", output=target)
            with atomic_write(target, is_rerun, check=partial(_check_unchanged, base, state)) as out:
                notes = _write_with(bytes(packet), source, out)
        return sidecars.noted(replace(result, status="written", output=target), "; ".join(notes))

    def _set(self, fields: Fields, values: list[str]) -> bool:
        present = [fields.get(key) for key in _KEYS]
        if present == values:
            return False
        is_ours = fields.get(_MARK) == sidecars.mark(" ".join(map(str, present)))
        if present[0] not in _AUTOMATIC and not is_ours and not self._overwrite:
            raise sidecars.SetByHand
        if all(fields.get(f"crs:{key}") is None for key in ("WhiteBalance", "Version", "ProcessVersion")):
            fields.set("crs:ProcessVersion", "11.0")  # so that it is not taken for the work of an old version
        for key, value in zip(_KEYS, values, strict=True):
            fields.set(key, value)
        fields.set("crs:HasSettings", "True")
        fields.set(_MARK, sidecars.mark(" ".join(values)))
        return True


def _write_with(packet: bytes, source: Source, out: BinaryIO) -> list[str]:
    """Returns notes for the user."""
    directories = list(tiff_structure.directories(source.data))
    editor = TiffEditor(source, directories, out)
    for directory in directories:
        editor.keep_pixels(directory)
    editor.replace_xmp(packet)
    editor.finish(b"")
    return editor.notes


def _check_unchanged(path: Path, state: tuple[int, int, int]) -> None:
    if _state(path) != state:
        raise TruewhiteError("another program has just changed it; run this again")


def _state(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _suffix(path: Path) -> str:
    return path.suffix.lower()
