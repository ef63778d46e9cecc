"""Whatever a file holds, its reader and writer raise nothing but TruewhiteError."""

import io
import struct
from contextlib import suppress

import numpy as np
import pytest

from tests import formats
from truewhite import TruewhiteError
from truewhite.batch.batch import Batch
from truewhite.batch.copies import write_copy
from truewhite.formats import tiff_structure
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.metadata.description import read_metadata
from truewhite.formats.source import open_source


def with_bad_entry(data, rng):
    """A TIFF with another number, type, count or value in one entry."""
    directory = tiff_structure.first_directory(data)
    _, count, entry = tiff_structure.layout(data)
    at = directory.offset + count.size + entry.size * int(rng.integers(len(directory.entries)))
    fields, which = list(entry.unpack_from(data, at)), rng.integers(4)
    number = int(rng.choice([0, 1, 2, 3, 4, 7, 16, 255, 65535, 2**31, 2**32 - 1, rng.integers(len(data))]))
    tags = [*directory.entries, *tiff_structure.Tag]
    fields[which] = (rng.choice(tags), rng.integers(19), number, struct.pack("<Q", number))[which]
    return data[:at] + entry.pack(*fields) + data[at + entry.size :]


def variants(folder, count, seed):
    rng = np.random.default_rng(seed)
    for path in formats.photos(folder):
        whole = path.read_bytes()
        for number in range(count):
            is_entry = number % 2 and whole[:4] in tiff_structure.PLAIN_STARTS
            path.write_bytes((with_bad_entry if is_entry else formats.damaged)(whole, rng))
            yield path


def correct(path):
    job = Batch.of({"temperature": 4000, "tint": 0}).job(path)
    with suppress(TruewhiteError), open_source(path, reserve=refuse_if_large) as source:
        write_copy(source, job, io.BytesIO())
        return True
    return False


def refuse_if_large(size):
    if size > 50_000_000:
        raise TruewhiteError("too slow for a test")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # damaged floats overflow
def test_no_other_exception_escapes(tmp_path):
    outcomes = [correct(path) for path in variants(tmp_path, 80, seed=0)]
    assert 0.2 < np.mean(outcomes) < 0.8


def wrapped_import_error():
    error = KeyError("requires a package")
    error.__cause__ = ImportError("no such codec")
    return error


@pytest.mark.parametrize(
    ("raised", "expected"),
    [
        (IndexError("in the decoder"), TruewhiteError),
        (OSError("broken data stream"), TruewhiteError),
        (OSError(5, "Input/output error"), OSError),
        (MemoryError(), MemoryError),
        (ImportError("no such codec"), ImportError),
        (wrapped_import_error(), ImportError),
    ],
)
def test_only_a_decoders_complaint_is_damage(raised, expected):
    with pytest.raises(expected), decoder_errors("damaged"):
        raise raised


def test_a_file_whose_metadata_exiv2_refuses_can_still_be_closed(tmp_path):
    (path := tmp_path / "a.jpg").write_bytes(b"\xff\xd8\xff\xe1\0\1")
    with pytest.raises(TruewhiteError, match="could not be read"), open_source(path) as source:
        read_metadata(source.data)
