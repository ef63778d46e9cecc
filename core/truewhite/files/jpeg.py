"""JPEG files. A corrected copy is the original's metadata segments around newly coded pixels."""

import io
import re
import struct
from contextlib import suppress
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageFile, JpegImagePlugin

from truewhite.color import Array
from truewhite.errors import NothingToBalance, TruewhiteError
from truewhite.files import exif, icc, stamp, tiff_structure
from truewhite.files.jpeg_pointers import follow_trailer
from truewhite.files.kinds import JPEG_START
from truewhite.files.picture import Encoding, Picture, Recolor, space_encoding
from truewhite.files.segments import (
    APP0,
    APP1,
    APP14,
    APP15,
    END_OF_IMAGE,
    EXIF_PREFIX,
    Segment,
    exif_block,
    jpeg_segments,
)
from truewhite.files.source import Buffer, Source
from truewhite.files.tiff_structure import Tag

_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_XMP_THUMBNAILS = re.compile(
    rb"<((?:xmp|xap):(?:Thumbnails|PageInfo))\b[^<>]*(?<!/)>(?:[^<]|<(?!/?\1))*+</\1>"
)
_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_GAIN_MAP = re.compile(rb"hdrgm:GainMapMax|urn:iso:std:iso:ts:21496:-1\0.{8}|HDRGainMapVersion", re.DOTALL)
_MOST_PREVIEWS = 64  # things that look like a JPEG, tried in one stretch of metadata
_LARGEST_PREVIEW = 64_000_000  # pixels


def read(source: Source) -> Picture:
    segments = list(jpeg_segments(source.data))
    source.admit(*_check_frame(segments), bytes_per_pixel=12)
    return _decode(source.file, segments)[0]


def rewrite(source: Source, out: BinaryIO, recolor: Recolor, record: bytes) -> list[str]:
    segments = list(jpeg_segments(source.data))
    source.admit(*_check_frame(segments), bytes_per_pixel=12)
    picture, options = _decode(source.file, segments)
    if not recolor(picture):
        write_stamped(source.data, out, record)
        return []
    # Adobe's segment describes the old coding, and FlashPix previews span segments, so they cannot be redone.
    kept = [s for s in segments if s.is_metadata and not s.body.startswith((b"Adobe", b"FPXR\0", b"JFXX\0"))]
    metadata = [
        _refresh_segment(segment, recolor, picture.encoding) for segment in _without_extended_thumbnails(kept)
    ]
    trailer = refresh_previews(source.data[segments[-1].start + 2 :], recolor, picture.encoding)
    _assemble(
        out, metadata, _coded_part(encode(picture.pixels, **options)), trailer, record, segments[-1].start
    )
    return []


def write_stamped(data: Buffer, out: BinaryIO, record: bytes) -> None:
    """Write a JPEG as it is, but for our record."""
    segments = list(jpeg_segments(data))
    metadata, end = [s for s in segments if s.is_metadata], segments[-1].start
    _assemble(out, metadata, _coded_part(data), data[end + 2 :], record, end)


def encode(pixels: Array, **options: Any) -> bytes:
    # Pillow codes a progressive JPEG into one block, which it sizes too small for grainy pictures.
    ImageFile.MAXBLOCK = (
        2 * pixels.size + 65536 if options.get("progressive") or options.get("optimize") else 65536
    )
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", **options)
    return buffer.getvalue()


def refresh_previews(block: Buffer, recolor: Recolor, encoding: Encoding) -> bytes:
    """Metadata with the previews in it corrected. Each keeps its length, so no offset changes.

    Previews are found by content, because every maker has a place of its own for them.
    """
    result = bytearray(_without_xmp_thumbnails(block))
    start = result.find(JPEG_START)
    for _ in range(_MOST_PREVIEWS):
        if start < 0:
            break
        end = start + len(JPEG_START)
        # Whatever is no colour JPEG stays: gain maps, depth maps, and bytes that only look like one.
        with suppress(TruewhiteError):
            segments = list(jpeg_segments(result, start))
            width, height = _check_frame(segments)
            if width * height <= _LARGEST_PREVIEW and not any(_GAIN_MAP.search(s.body) for s in segments):
                old = bytes(result[start : segments[-1].start + 2])
                result[start : start + len(old)] = _refreshed(old, segments, recolor, encoding)
                end = start + len(old)
        start = result.find(JPEG_START, end)
    return bytes(result)


def _refreshed(old: bytes, segments: list[Segment], recolor: Recolor, encoding: Encoding) -> bytes:
    picture, options = _decode(io.BytesIO(old), segments, encoding)
    is_depth_map = (picture.pixels == picture.pixels[..., :1]).all()
    if is_depth_map or not recolor(replace(picture, is_preview=True)):
        return old
    # A preview may hold previews, but only ones that are smaller, so this ends.
    kept = [s for s in segments if s.is_metadata and s.marker != APP14]
    header = b"\xff\xd8" + b"".join(bytes(_refresh_segment(s, recolor, picture.encoding)) for s in kept)
    for attempt in (options, *({"quality": quality} for quality in (95, 90, 80, 65, 45, 25, 10, 1))):
        new = header + _coded_part(encode(picture.pixels, **attempt, optimize=True))
        if len(new) <= len(old):
            return new.ljust(len(old), b"\0")
    return bytes(len(old))


def _refresh_segment(segment: Segment, recolor: Recolor, encoding: Encoding) -> Segment:
    if segment.marker == APP0 and segment.body.startswith(b"JFIF\0"):
        return replace(segment, body=segment.body[:12] + b"\0\0")  # without its bitmap thumbnail
    if segment.body.startswith(b"ICC_PROFILE\0"):
        return segment
    body = refresh_previews(segment.body, recolor, encoding)
    if segment.marker == APP1 and body.startswith(EXIF_PREFIX):
        body = EXIF_PREFIX + _without_bitmap_thumbnail(body[len(EXIF_PREFIX) :])
    return replace(segment, body=body)


def _without_extended_thumbnails(metadata: list[Segment]) -> list[Segment]:
    """XMP that outgrows one segment goes on in others, and a thumbnail may lie across them."""
    pieces = [s for s in metadata if s.body.startswith(_EXTENDED_XMP)]
    start = len(_EXTENDED_XMP) + 40  # a digest, the whole length and this piece's offset
    text = io.BytesIO(_without_xmp_thumbnails(b"".join(s.body[start:] for s in pieces)))
    blanked = {s: replace(s, body=s.body[:start] + text.read(len(s.body[start:]))) for s in pieces}
    return [blanked.get(segment, segment) for segment in metadata]


def _without_xmp_thumbnails(block: Buffer) -> bytes:
    return _XMP_THUMBNAILS.sub(lambda found: b" " * len(found[0]), block)


def _without_bitmap_thumbnail(block: bytes) -> bytes:
    """Early cameras store the EXIF thumbnail as a strip of pixels. Unlink and blank it."""
    with suppress(TruewhiteError):
        first = tiff_structure.first_directory(block)
        thumbnail = tiff_structure.read_directory(block, first.next_offset)
        if first.next_offset and Tag.STRIP_OFFSETS in thumbnail:
            thumbnail.check_whole()
            link = first.offset + 2 + 12 * len(first.entries)
            for start, end in [(link, link + 4), *thumbnail.segments()]:
                block = block[:start] + bytes(end - start) + block[end:]
    return block


def _check_frame(segments: list[Segment]) -> tuple[int, int]:
    """The width and height of a JPEG that we can balance."""
    frame = next((s.body for s in segments if s.marker in _FRAME_MARKERS), b"")
    if len(frame) < 6:
        raise TruewhiteError("damaged: the JPEG has no frame header")
    bits, height, width, channels = struct.unpack_from(">BHHB", frame)
    if channels != 3:
        raise NothingToBalance(
            f"a {'CMYK' if channels == 4 else 'greyscale'} picture has no RGB colour to balance"
        )
    if bits != 8:
        raise TruewhiteError(f"{bits}-bit JPEG is not supported")
    return width, height


def _decode(
    file: BinaryIO, segments: list[Segment], untagged: Encoding | None = None
) -> tuple[Picture, dict[str, Any]]:
    """The picture, and the options that code it again at the same quality."""
    block = exif_block(segments)
    try:
        file.seek(0)
        image = JpegImagePlugin.JpegImageFile(file)  # not Image.open, which has a lower size limit than ours
        image.decodermaxblock = segments[-1].start + 2  # arithmetic decoding cannot pause for more data
        pixels = np.array(image)
    except (OSError, SyntaxError) as error:
        raise TruewhiteError(f"damaged JPEG: {error}") from None
    options = {
        "qtables": image.quantization,
        "subsampling": max(JpegImagePlugin.get_sampling(image), 0),
        "progressive": "progressive" in image.info,
    }
    profile = image.info.get("icc_profile")
    encoding = icc.read_profile(profile) if profile else untagged or space_encoding(exif.color_space(block))
    return Picture(pixels, encoding, 255, orientation=exif.orientation(block)), options


def _coded_part(data: Buffer) -> bytes:
    """A JPEG's tables and scans: all of it but the start marker, the metadata and any trailer."""
    parts, position = [], 2
    for segment in jpeg_segments(data):
        if segment.is_metadata:
            parts.append(data[position : segment.start])
            position = segment.start + 4 + len(segment.body)
        elif segment.marker == END_OF_IMAGE:
            parts.append(data[position : segment.start + 2])
    return b"".join(parts)


def _assemble(
    out: BinaryIO, metadata: list[Segment], coded: bytes, trailer: Buffer, record: bytes, old_end: int
) -> None:
    """`old_end` is where the original had its end marker."""
    ours = Segment(APP15, 0, record + b"\n%d" % (len(coded) + len(trailer)))
    metadata = [s for s in metadata if not s.body.startswith(stamp.PREFIX)] + [ours]
    size = 2 + sum(len(s.body) + 4 for s in metadata) + len(coded)
    position = out.write(b"\xff\xd8")
    for segment in metadata:
        distance = old_end + 2 - segment.start
        position += out.write(
            bytes(follow_trailer(segment, trailer, distance, size - position - distance, size))
        )
    out.write(coded)
    out.write(trailer)
