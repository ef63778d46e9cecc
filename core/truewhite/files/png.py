"""PNG files. A corrected copy is the original's chunks around newly coded pixels."""

import struct
import zlib
from contextlib import suppress
from typing import BinaryIO

import imagecodecs
import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import DISPLAY_P3, LINEAR, LINEAR_REC2020, SRGB, SRGB_CURVE, Curve, RgbSpace
from truewhite.color.xyz import xy_to_xyz
from truewhite.errors import NothingToBalance, TruewhiteError
from truewhite.files import exif, icc, stamp
from truewhite.files.jpeg import refresh_previews
from truewhite.files.kinds import PNG_START
from truewhite.files.picture import Encoding, Picture, Recolor, space_encoding
from truewhite.files.segments import png_chunk, png_chunks
from truewhite.files.source import Buffer, Source

_RGB, _PALETTE, _RGBA = 2, 3, 6
_LARGEST_METADATA = 64 << 20  # of one chunk, once inflated
_CICP_PRIMARIES = {1: SRGB, 9: LINEAR_REC2020, 12: DISPLAY_P3}
_CICP_CURVES = {1: Curve(1 / 0.45, 1 / 1.099, 0.099 / 1.099, 1 / 4.5, 0.081), 8: LINEAR, 13: SRGB_CURVE}
_Chunks = dict[bytes, bytes]
_Changes = dict[bytes, bytes | bytearray | memoryview]


def read(source: Source) -> Picture:
    return _decode(source, _other_chunks(source.data))


def rewrite(source: Source, out: BinaryIO, recolor: Recolor, record: bytes) -> list[str]:
    chunks = _other_chunks(source.data)
    picture = _decode(source, chunks)
    if not recolor(picture):
        _write(source.data, out, record, {})
        return []
    changed: _Changes = {}
    if picture.indices is not None:
        changed[b"PLTE"] = picture.pixels[0, : len(chunks[b"PLTE"]) // 3, :3].tobytes()
    else:
        pixels = picture.pixels
        if chunks[b"IHDR"][9] == _RGB and picture.alpha:
            pixels = _with_color_key(pixels, np.frombuffer(chunks[b"tRNS"], ">u2", 3))
        changed = _coded(pixels)
    for name, body in png_chunks(source.data):
        if name in (b"eXIf", b"iTXt", b"zTXt", b"tEXt"):
            old = bytes(source.data[body])
            changed[name + old] = _refresh_chunk(name, old, recolor, picture.encoding)
    _write(source.data, out, record, changed)
    return []


def write_new(template: bytes, pixels: Array, out: BinaryIO, record: bytes) -> None:
    """Write pixels with the metadata of `template`, a PNG of any size."""
    _write(template, out, record, _coded(pixels))


def _coded(pixels: Array) -> _Changes:
    # Photos have no repeats for deflate to find, so searching for them only costs time.
    coded = imagecodecs.png_encode(
        pixels, 1, strategy=imagecodecs.PNG.STRATEGY.RLE, filter=imagecodecs.PNG.FILTER.PAETH
    )
    chunks = list(png_chunks(coded))
    pixel_chunks = [body for name, body in chunks if name == b"IDAT"]
    return {
        b"IHDR": coded[chunks[0][1]],
        b"IDAT": memoryview(coded)[pixel_chunks[0].start - 8 : pixel_chunks[-1].stop + 4],
    }


def _write(data: Buffer, out: BinaryIO, record: bytes, changed: _Changes) -> None:
    """`changed` has new bodies by chunk name, or by name and old body. For IDAT it has the whole chunks."""
    out.write(PNG_START)
    previous = b""
    for name, body in png_chunks(data):
        if name == b"IDAT" and name in changed:
            out.write(changed[name] if previous != name else b"")
        elif name not in (stamp.PNG_CHUNK, b"iDOT"):  # iDOT holds offsets into the old pixel data
            old = bytes(data[body])
            out.write(png_chunk(name, bytes(changed.get(name, changed.get(name + old, old)))))
        if name == b"IHDR":
            out.write(png_chunk(stamp.PNG_CHUNK, record))
        previous = name


def _other_chunks(data: Buffer) -> _Chunks:
    return {name: bytes(data[body]) for name, body in png_chunks(data) if name != b"IDAT"}


def _decode(source: Source, chunks: _Chunks) -> Picture:
    if len(chunks.get(b"IHDR", b"")) != 13:
        raise TruewhiteError("damaged: the PNG has no header")
    width, height, bits, color_type = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    if color_type not in (_RGB, _PALETTE, _RGBA):
        raise NothingToBalance("a greyscale picture has no RGB colour to balance")
    if b"acTL" in chunks:
        raise NothingToBalance("animated PNG is not supported")
    source.admit(width, height, 1.5 * max(bits, 8))
    encoding, orientation = _encoding(chunks), exif.orientation(chunks.get(b"eXIf", b""))

    if color_type != _PALETTE:
        pixels = _inflate_pixels(source.data)
        return Picture(
            pixels, encoding, 2**bits - 1, 3 if pixels.shape[2] == 4 else None, orientation=orientation
        )
    # With each index as its own colour, the decoder hands the indices back.
    numbered = np.arange(len(chunks.get(b"PLTE", b"")) // 3, dtype=np.uint8).repeat(3).tobytes()
    pieces = (
        png_chunk(n, numbered if n == b"PLTE" else bytes(source.data[b])) for n, b in png_chunks(source.data)
    )
    indices = _inflate_pixels(PNG_START + b"".join(pieces))[..., 0]
    colors = np.frombuffer(chunks[b"PLTE"].ljust(768, b"\0"), np.uint8, 768).reshape(256, 3)
    opacity = np.frombuffer(chunks.get(b"tRNS", b"").ljust(256, b"\xff"), np.uint8, 256)
    return Picture(np.column_stack([colors, opacity])[None], encoding, 255, 3, False, indices, orientation)


def _inflate_pixels(data: Buffer) -> Array:
    try:
        return np.asarray(imagecodecs.png_decode(data))
    except imagecodecs.PngError as error:
        raise TruewhiteError(f"damaged PNG: {error}") from None


def _with_color_key(pixels: Array, key: Array) -> Array:
    """RGBA back to RGB in which exactly the transparent pixels have the colour `key`."""
    rgb = np.ascontiguousarray(pixels[..., :3])
    rgb[(rgb == key).all(axis=-1), 2] ^= 1
    rgb[pixels[..., 3] == 0] = key
    return rgb


def _encoding(chunks: _Chunks) -> Encoding:
    """In the order of precedence that the PNG specification gives."""
    if b"cICP" in chunks:
        primaries, transfer = chunks[b"cICP"][:2]
        if primaries not in _CICP_PRIMARIES or transfer not in _CICP_CURVES:
            raise TruewhiteError("HDR PNG (cICP) is not supported")
        space, curve = _CICP_PRIMARIES[primaries], _CICP_CURVES[transfer]
        return Encoding(space.to_xyz(), curve.decode, curve.encode)
    if b"iCCP" in chunks:
        return icc.read_profile(_inflate(chunks[b"iCCP"].partition(b"\0")[2][1:]))
    space = exif.color_space(chunks.get(b"eXIf", b""))
    if b"sRGB" in chunks or not {b"gAMA", b"cHRM"} & chunks.keys():
        return space_encoding(space)
    gamma = int.from_bytes(chunks.get(b"gAMA", b"")) / 100_000
    curve = SRGB_CURVE if gamma == 0 or abs(gamma - 1 / 2.2) < 0.001 else Curve(1 / gamma)
    if b"cHRM" in chunks:
        white, *corners = (np.frombuffer(chunks[b"cHRM"], ">u4", 8) / 100_000).reshape(4, 2).tolist()
        space = RgbSpace("PNG", tuple((x, y) for x, y in corners), xy_to_xyz(white), curve)
    return Encoding(space.to_xyz(), curve.decode, curve.encode)


def _inflate(data: bytes) -> bytes:
    inflater = zlib.decompressobj()
    inflated = inflater.decompress(data, _LARGEST_METADATA)
    if inflater.unconsumed_tail:
        raise TruewhiteError(f"a metadata chunk is over the limit of {_LARGEST_METADATA >> 20} MB")
    return inflated


def _refresh_chunk(name: bytes, body: bytes, recolor: Recolor, encoding: Encoding) -> bytes:
    """Correct the previews in EXIF and XMP, and in the hexadecimal "raw profiles" of ImageMagick and GIMP."""
    if name == b"eXIf":
        return refresh_previews(body, recolor, encoding)
    keyword, _, text = body.partition(b"\0")
    if not keyword.startswith((b"Raw profile type", b"XML:com.adobe.xmp")):
        return body
    with suppress(ValueError, IndexError, zlib.error):
        is_deflated = name == b"zTXt" or (name == b"iTXt" and text[0] == 1)
        stored = {b"tEXt": text, b"zTXt": text[1:], b"iTXt": text[2:].split(b"\0", 2)[-1]}[name]
        old = _inflate(stored) if is_deflated else stored
        if keyword.startswith(b"XML"):
            new = refresh_previews(old, recolor, encoding)
        else:
            *title, digits = old.split(b"\n", 3)
            block = refresh_previews(bytes.fromhex(digits.decode()), recolor, encoding)
            new = b"\n".join([*title, block.hex("\n", -36).encode(), b""])
        if new != old:
            return body[: len(body) - len(stored)] + (zlib.compress(new) if is_deflated else new)
    return body
