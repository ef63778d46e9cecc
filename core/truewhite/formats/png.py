"""PNG files. A corrected copy is the original's chunks around newly coded pixels."""

import struct
import zlib
from collections.abc import Callable
from functools import partial
from typing import BinaryIO

import imagecodecs
import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SRGB_CURVE, Curve, RgbSpace
from truewhite.color.xyz import xy_to_xyz
from truewhite.errors import NothingToBalance, TruewhiteError
from truewhite.formats import cicp, icc, png_pixels
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.file_types import PNG_START
from truewhite.formats.jpeg import refresh_previews
from truewhite.formats.metadata import c2pa, exif, xmp
from truewhite.formats.picture import Encoding, Picture, Recolor, space_encoding
from truewhite.formats.segments import RECORD_CHUNK, png_chunk, png_chunks
from truewhite.formats.source import Buffer, Source

_RGB, _PALETTE, _RGBA = 2, 3, 6
_LARGEST_METADATA = 64 << 20  # of one chunk, once inflated
_TEXT_CHUNKS = (b"iTXt", b"zTXt", b"tEXt")
_XMP = b"XML:com.adobe.xmp"
_COLOR_CHUNK_SIZES = {b"cICP": 4, b"gAMA": 4, b"cHRM": 32}
_Chunks = dict[bytes, bytes]
_Changes = dict[bytes, bytes]


def read(source: Source) -> Picture:
    return _decode(source, _other_chunks(source.data))


def rewrite(source: Source, out: BinaryIO, recolor: Recolor, record: bytes) -> list[str]:
    chunks = _other_chunks(source.data)
    picture = _decode(source, chunks)
    changed, notes = _for_copy(source)
    if c2pa.PNG_CHUNK in chunks and c2pa.NOTE not in notes:
        notes.append(c2pa.NOTE)
    pixels = None
    if recolor(picture):
        palette, pixels = _recoded(picture, chunks)
        changed |= palette
        refresh = partial(refresh_previews, recolor=recolor, encoding=picture.encoding)
        for name, body in png_chunks(source.data):
            if name in (b"eXIf", *_TEXT_CHUNKS):
                key = name + source.data[body]
                changed[key] = _edit_metadata(name, bytes(changed.get(key, source.data[body])), refresh)
    _write(source, out, record, changed, pixels)
    return notes


def _for_copy(source: Source) -> tuple[_Changes, list[str]]:
    """The change that gives the copy its XMP, and notes for the user."""
    notes: list[str] = []

    def edit(packet: bytes) -> bytes:
        packet, notes[:] = xmp.for_copy(packet, source.path)
        return packet

    for name, body in png_chunks(source.data):
        if name in _TEXT_CHUNKS and (old := bytes(source.data[body])).startswith(
            (_XMP, b"Raw profile type xmp")
        ):
            return {name + old: _edit_metadata(name, old, edit)}, notes
    packet = edit(b"")
    return {_XMP: png_chunk(b"iTXt", _XMP + bytes(5) + packet)} if packet else {}, notes


def _recoded(picture: Picture, chunks: _Chunks) -> tuple[_Changes, Array | None]:
    """A new palette, or new pixels."""
    if picture.indices is not None:
        return {b"PLTE": picture.pixels[0, : len(chunks[b"PLTE"]) // 3, :3].tobytes()}, None
    if chunks[b"IHDR"][9] == _RGB and picture.alpha:
        return {}, _with_color_key(picture.pixels, np.frombuffer(chunks[b"tRNS"], ">u2", 3))
    return {}, picture.pixels


def write_new(template: Source, pixels: Array, out: BinaryIO, record: bytes) -> None:
    """Write pixels with the metadata of `template`, a PNG of any size."""
    _write(template, out, record, {}, pixels)


def _write(source: Source, out: BinaryIO, record: bytes, changed: _Changes, pixels: Array | None) -> None:
    """`changed` has new bodies by chunk name, or by name and old body. For new XMP, it has a whole chunk."""
    data = source.data
    if pixels is not None:
        changed = changed | {b"IHDR": png_pixels.header(pixels)}
    out.write(PNG_START)
    has_pixels = False
    for name, body in png_chunks(data):
        if name == b"IDAT" and pixels is not None:
            if not has_pixels:
                out.writelines(png_chunk(name, part) for part in png_pixels.deflated(pixels, source.threads))
            has_pixels = True
        elif name not in (RECORD_CHUNK, c2pa.PNG_CHUNK, b"iDOT"):  # iDOT has offsets into the old pixels
            old = bytes(data[body])
            out.write(png_chunk(name, bytes(changed.get(name, changed.get(name + old, old)))))
        if name == b"IHDR":
            out.write(png_chunk(RECORD_CHUNK, record) + changed.get(_XMP, b""))
    out.write(data[body.stop + 4 :])  # some phones put their own metadata after the end


def _other_chunks(data: Buffer) -> _Chunks:
    """The first of each name. A colour chunk of the wrong size is ignored, as in viewers."""
    chunks: _Chunks = {}
    for name, body in png_chunks(data):
        size = body.stop - body.start
        if name != b"IDAT" and name not in chunks and _COLOR_CHUNK_SIZES.get(name, size) == size:
            chunks[name] = bytes(data[body])
    return chunks


def _decode(source: Source, chunks: _Chunks) -> Picture:
    if len(chunks.get(b"IHDR", b"")) != 13:
        raise TruewhiteError("damaged: the PNG has no header")
    width, height, bits, color_type = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    if color_type not in (_RGB, _PALETTE, _RGBA):
        raise NothingToBalance("a greyscale picture has no RGB colour to balance")
    if b"acTL" in chunks:
        raise NothingToBalance("animated PNG is not supported")
    source.reserve_for(width, height, 1.5 * max(bits, 8))
    encoding, orientation = _encoding(chunks), exif.orientation(chunks.get(b"eXIf", b""))

    if color_type != _PALETTE:
        pixels = _inflate_pixels(source.data, chunks.get(b"PLTE", b""))
        return Picture(
            pixels, encoding, 2**bits - 1, 3 if pixels.shape[2] == 4 else None, orientation=orientation
        )
    # With each index as its own colour, the decoder hands the indices back.
    if not 3 <= len(chunks.get(b"PLTE", b"")) <= 768:
        raise TruewhiteError("damaged: the PNG has no palette")
    numbered = np.arange(len(chunks[b"PLTE"]) // 3, dtype=np.uint8).repeat(3).tobytes()
    indices = _inflate_pixels(source.data, numbered)[..., 0]
    colors = np.frombuffer(chunks[b"PLTE"].ljust(768, b"\0"), np.uint8, 768).reshape(256, 3)
    opacity = np.frombuffer(chunks.get(b"tRNS", b"").ljust(256, b"\xff"), np.uint8, 256)
    return Picture(np.column_stack([colors, opacity])[None], encoding, 255, 3, False, indices, orientation)


def _inflate_pixels(data: Buffer, palette: bytes) -> Array:
    """The decoder is given no metadata, so that no fault in that can stop it."""
    bare = bytearray(PNG_START)
    for name, body in png_chunks(data):
        if name == b"PLTE":
            bare += png_chunk(name, palette)
        elif name in (b"IHDR", b"tRNS", b"IDAT", b"IEND"):
            bare += data[body.start - 8 : body.stop + 4]
    with decoder_errors("damaged PNG"):
        return np.asarray(imagecodecs.png_decode(bare))


def _with_color_key(pixels: Array, key: Array) -> Array:
    """RGBA back to RGB in which exactly the transparent pixels have the colour `key`."""
    rgb = np.ascontiguousarray(pixels[..., :3])
    rgb[(rgb == key).all(axis=-1), 2] ^= 1
    rgb[pixels[..., 3] == 0] = key
    return rgb


def _encoding(chunks: _Chunks) -> Encoding:
    """In the order of precedence that the PNG specification gives."""
    if b"cICP" in chunks:
        return space_encoding(cicp.space_of(chunks[b"cICP"][0], chunks[b"cICP"][1], "PNG"))
    if b"iCCP" in chunks:
        profile = _inflate(chunks[b"iCCP"].partition(b"\0")[2][1:])
        if profile is None:
            raise TruewhiteError("its ICC profile is damaged")
        return icc.read_profile(profile)
    space = exif.color_space(chunks.get(b"eXIf", b""))
    if b"sRGB" in chunks or not {b"gAMA", b"cHRM"} & chunks.keys():
        return space_encoding(space)
    gamma = int.from_bytes(chunks.get(b"gAMA", b"")) / 100_000
    curve = SRGB_CURVE if gamma == 0 or abs(gamma - 1 / 2.2) < 0.001 else Curve(1 / gamma)
    if b"cHRM" in chunks:
        space = _space_of(chunks[b"cHRM"], curve) or space
    return Encoding(space.to_xyz(), curve.decode, curve.encode)


def _space_of(chromaticities: bytes, curve: Curve) -> RgbSpace | None:
    """None unless the white lies inside a triangle of primaries. Some writers leave the chunk at zero."""
    xy = (np.frombuffer(chromaticities, ">u4") / 100_000).reshape(4, 2)
    xyz = np.column_stack([xy, 1 - xy.sum(axis=1)])
    if xy[:, 1].min() <= 0 or xyz[0].min() < 0.05 or abs(np.linalg.det(xyz[1:])) < 1e-3:
        return None
    if np.linalg.solve(xyz[1:].T, xyz[0]).min() < 1e-3:
        return None
    return RgbSpace("PNG", tuple((x, y) for x, y in xy[1:].tolist()), xy_to_xyz(xy[0]), curve)


def _inflate(data: bytes) -> bytes | None:
    """None where it is damaged."""
    inflater = zlib.decompressobj()
    try:
        inflated = inflater.decompress(data, _LARGEST_METADATA)
    except zlib.error:
        return None
    if inflater.unconsumed_tail:
        raise TruewhiteError(f"a metadata chunk is over the limit of {_LARGEST_METADATA >> 20} MB")
    return inflated


def _edit_metadata(name: bytes, body: bytes, edit: Callable[[bytes], bytes]) -> bytes:
    """Edit EXIF and XMP, also in the hexadecimal "raw profiles" of ImageMagick and GIMP, unless damaged."""
    if name == b"eXIf":
        return edit(body)
    keyword, _, text = body.partition(b"\0")
    if not keyword.startswith((b"Raw profile type", _XMP)):
        return body
    is_deflated = name == b"zTXt" or (name == b"iTXt" and text[:1] == b"\1")
    stored = {b"tEXt": text, b"zTXt": text[1:], b"iTXt": text[2:].split(b"\0", 2)[-1]}[name]
    old = _inflate(stored) if is_deflated else stored
    if old is None:
        return body
    new = edit(old) if keyword.startswith(_XMP) else _edit_raw_profile(old, edit)
    if new == old:
        return body
    return body[: len(body) - len(stored)] + (zlib.compress(new) if is_deflated else new)


def _edit_raw_profile(text: bytes, edit: Callable[[bytes], bytes]) -> bytes:
    """Its lines are an empty one, a name, a length, and the hexadecimal digits."""
    try:
        empty, title, _, digits = text.split(b"\n", 3)
        old = bytes.fromhex(digits.decode())
    except ValueError:
        return text
    new = edit(old)
    return (
        text
        if new == old
        else b"\n".join([empty, title, b"%8d" % len(new), new.hex("\n", -36).encode(), b""])
    )
