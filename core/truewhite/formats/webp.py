"""WebP files (RFC 9649). A corrected copy is the original's chunks around newly coded pixels."""

import struct
from dataclasses import replace
from typing import BinaryIO

import imagecodecs
import numpy as np

from truewhite.color import Array
from truewhite.errors import NothingToBalance, TruewhiteError
from truewhite.formats import icc
from truewhite.formats.contents import Contents, encoding_of
from truewhite.formats.decoders import decoder_errors, refuse_zero_filled
from truewhite.formats.jpeg import refresh_previews
from truewhite.formats.metadata import c2pa, exif, xmp
from truewhite.formats.picture import Picture, Recolor
from truewhite.formats.quality import quality_for
from truewhite.formats.segments import EXIF_PREFIX, RECORD_CHUNK, webp_chunks
from truewhite.formats.source import Buffer, Source

_HEADER, _LOSSY, _LOSSLESS, _EXIF, _XMP = b"VP8X", b"VP8 ", b"VP8L", b"EXIF", b"XMP "
_HAS_XMP, _HAS_ALPHA = 0x04, 0x10
_QUALITIES = range(60, 101)
_Chunks = list[tuple[bytes, bytes]]


def read(source: Source) -> Picture:
    chunks = _chunks(source.data)
    found, own = dict(chunks), _contents(chunks)
    if b"ANIM" in found:
        raise NothingToBalance("animated WebP is not supported")
    source.reserve_for(*_size(found), bytes_per_pixel=24 if _LOSSLESS in found else 10)
    encoding = encoding_of(own.profile, "WebP")
    refuse_zero_filled(found.get(_LOSSY, b""))  # lossless data may rightly end so
    with decoder_errors("damaged WebP"):
        pixels = np.asarray(imagecodecs.webp_decode(source.data, 0))
    alpha = 3 if pixels.shape[2] == 4 else None
    return Picture(pixels, encoding, 255, alpha, orientation=exif.orientation(own.exif))


def contents(data: Buffer) -> Contents:
    return _contents(_chunks(data))


def rewrite(source: Source, out: BinaryIO, recolor: Recolor, record: bytes) -> list[str]:
    picture, chunks = read(source), _chunks(source.data)
    found = dict(chunks)
    packet, notes = xmp.for_copy(found.get(_XMP, b""), source.path)
    if c2pa.WEBP_CHUNK in found and c2pa.NOTE not in notes:
        notes.append(c2pa.NOTE)
    changed = {_XMP: packet} if packet else {}
    if recolor(replace(picture, chroma_cell=(2, 2)) if b"VP8 " in found else picture):  # lossy is 4:2:0
        for name in {_EXIF, _XMP} & found.keys():
            changed[name] = refresh_previews(changed.get(name, found[name]), recolor, picture.encoding)
        changed |= _recoded(picture.pixels, found)

    # Only a file with the extended header may hold more than its pixels.
    header = found.get(_HEADER) or _header_for(picture)
    header = bytes([header[0] | _HAS_XMP * bool(packet)]) + header[1:]
    left_out = (_HEADER, RECORD_CHUNK, c2pa.WEBP_CHUNK)
    kept = [(name, changed.get(name, body)) for name, body in chunks if name not in left_out]
    added = [(name, body) for name, body in changed.items() if name not in found]
    out.write(_chunk(b"RIFF", b"WEBP" + _joined([(_HEADER, header), *kept, *added, (RECORD_CHUNK, record)])))
    out.write(source.data[8 + int.from_bytes(source.data[4:8], "little") :])
    return notes


def encode(pixels: Array, quality: int | None) -> bytes:
    """A whole file. With no quality, it is lossless."""
    return bytes(imagecodecs.webp_encode(np.ascontiguousarray(pixels), quality, lossless=quality is None))


def quality_like(size: int, pixels: Array) -> int:
    return quality_for(size, pixels, lambda sample, quality: len(encode(sample, quality)), _QUALITIES)


def _recoded(pixels: Array, found: dict[bytes, bytes]) -> dict[bytes, bytes]:
    if _LOSSLESS in found:
        return {_LOSSLESS: dict(_chunks(encode(pixels, None)))[_LOSSLESS]}
    colors = pixels[..., :3]  # any alpha has a chunk of its own, which stays
    return {_LOSSY: dict(_chunks(encode(colors, quality_like(len(found[_LOSSY]), colors))))[_LOSSY]}


def _chunks(data: Buffer) -> _Chunks:
    return [(name, bytes(data[body])) for name, body in webp_chunks(data)]


def _contents(chunks: _Chunks) -> Contents:
    found = dict(chunks)
    block = found.get(_EXIF, b"").removeprefix(EXIF_PREFIX)  # which some programs write, as in a JPEG
    profile = found.get(b"ICCP") or icc.write_profile(exif.color_space(block))
    return Contents(profile, block, found.get(_XMP, b""))


def _size(found: dict[bytes, bytes]) -> tuple[int, int]:
    """The width and height. The decoder refuses a file whose extended header says otherwise."""
    if _LOSSLESS in found:
        both = int.from_bytes(found[_LOSSLESS][1:5], "little")
        return 1 + both % 2**14, 1 + (both >> 14) % 2**14
    if _LOSSY not in found:
        raise TruewhiteError("damaged: the WebP holds no picture")
    both = int.from_bytes(found[_LOSSY][6:10], "little")
    return both % 2**14, (both >> 16) % 2**14


def _header_for(picture: Picture) -> bytes:
    height, width = picture.shape
    flags = struct.pack("B3x", _HAS_ALPHA if picture.alpha else 0)
    return flags + (width - 1).to_bytes(3, "little") + (height - 1).to_bytes(3, "little")


def _joined(chunks: _Chunks) -> bytes:
    return b"".join(_chunk(name, body) for name, body in chunks)


def _chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack("<4sI", name, len(body)) + body + bytes(len(body) % 2)
