"""The one rule for what an output may replace.

Nothing is replaced without `overwrite`, and an input never is. A picture is replaced only if we wrote it and
nobody has edited it since: any other may be an original, or hold someone's work.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from truewhite import storage
from truewhite.errors import TruewhiteError, UsageError
from truewhite.formats.file_types import PNG_START
from truewhite.formats.source import Source, open_source
from truewhite.storage.atomic import atomic_write, remove_abandoned_parts
from truewhite.storage.record import matches_checksum, read_record, source_digest, with_record, write_checksum

# How pictures start, also in formats that we do not read: a file's name may not tell.
_PICTURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|II[*+U]\0|MM\0[*+]|IIR[OS]|MMOR|.{6}HEAPCCDR|FUJIFILM|\0MRM|FOVb"
    rb"|.{4}(ftyp|JXL |jP  )|RIFF.{4}WEBP|GIF8[79]a|BM.{4}\0{4}|8BPS|gimp xcf|v/1\x01|#\?R(ADIANCE|GBE)"
    rb"|\xff\x0a|ENVI\s(?![^\n]*by Truewhite)",
    re.DOTALL,
)


def check_output(output: Path, suffixes: Sequence[str], inputs: Iterable[Path], overwrite: bool) -> None:
    """For a command that writes one file, before it does any work."""
    if output.suffix.lower() not in suffixes:
        raise UsageError(f"the name of {output} must end in {' or '.join(suffixes)}")
    remove_abandoned_parts(output.parent)
    if not os.path.lexists(output):
        return
    check_not_original(output, any(_is_same_file(output, path) for path in inputs))
    if not overwrite:
        raise TruewhiteError(f"{output} exists; --overwrite replaces it")


def check_not_original(path: Path, is_input: bool) -> None:
    """The quick half of the rule, which reads only the file's header."""
    if is_input:
        raise TruewhiteError(f"{path} is one of the originals, so it is never replaced")
    if not _has_content(path):
        return
    try:
        with open_source(path) as existing:
            is_foreign = _PICTURE.match(existing.data[:128]) and read_record(existing.data) is None
    except OSError as error:
        raise TruewhiteError(f"{path} cannot be read, so it is not replaced: {error.strerror}") from error
    if is_foreign:
        raise _never_replaced(path, "looks like an original or an edited copy")


@contextmanager
def open_output(path: Path, overwrite: bool, original: Source | None = None) -> Iterator[BinaryIO]:
    """Write a command's output. The file in its way is judged at the last moment: a run may take hours."""

    def check() -> None:
        if overwrite:
            check_not_original(path, is_input=False)
            if _has_content(path):
                _check_not_edited(path, Path(file.name), original)

    with atomic_write(path, overwrite, check=check) as file:
        yield file
        write_checksum(file)


def write_output(path: Path, content: bytes, overwrite: bool) -> None:
    with open_output(path, overwrite) as file:
        file.write(with_record(content) if content.startswith(PNG_START) else content)


def _check_not_edited(path: Path, replacement: Path, original: Source | None) -> None:
    with open_source(path) as existing:
        record = read_record(existing.data)
        if record is None:
            return
        if record.version > 1:
            if not matches_checksum(existing, record):
                raise _never_replaced(path, "has been edited since it was made")
            return
        # Version 1 has no checksum. Saving the picture again removes such a record; adding a title may not.
        is_its_copy = original is not None and source_digest(original) == record.source
        with open_source(replacement) as new:
            original_data = original.data if original else None
            if storage.edited_copies.has_own_metadata(existing.data, new.data, original_data, is_its_copy):
                raise _never_replaced(path, "has other metadata than its original and may have been edited")


def _never_replaced(path: Path, reason: str) -> TruewhiteError:
    return TruewhiteError(f"{path} {reason}, so it is never replaced; move it away or choose another output")


def _has_content(path: Path) -> bool:
    return os.path.isfile(path) and path.stat().st_size > 0


def _is_same_file(first: Path, second: Path) -> bool:
    return os.path.isfile(first) and os.path.isfile(second) and first.samefile(second)
