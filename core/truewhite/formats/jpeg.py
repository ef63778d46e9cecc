"""JPEG files. A corrected copy is the original's metadata segments around newly coded pixels."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import cv2

from truewhite.errors import TruewhiteError
from truewhite.formats import icc, jpeg_pixels, tiff_structure
from truewhite.formats.file_types import JPEG_START
from truewhite.formats.jpeg_pixels import Frame, coding_options, encode, read_frame
from truewhite.formats.jpeg_pointers import update_trailer_pointers
from truewhite.formats.metadata import c2pa, exif, flashpix, xmp
from truewhite.formats.picture import Encoding, Picture, Recolor, space_encoding
from truewhite.formats.segments import (
    APP0,
    APP1,
    APP2,
    APP14,
    APP15,
    END_OF_IMAGE,
    EXIF_PREFIX,
    RECORD_PREFIX,
    Segment,
    exif_block,
    jpeg_segments,
)
from truewhite.formats.source import Buffer, Source
from truewhite.formats.tiff_structure import Tag

_XMP, _EXTENDED_XMP = b"http://ns.adobe.com/xap/1.0/\0", b"http://ns.adobe.com/xmp/extension/\0"
_ICC = b"ICC_PROFILE\0"
_GAIN_MAP = re.compile(rb"hdrgm:GainMapMax|urn:iso:std:iso:ts:21496:-1\0.{8}|HDRGainMapVersion", re.DOTALL)
_LARGEST_SEGMENT = 65533
_MOST_PREVIEWS = 64  # things that look like a JPEG, tried in one stretch of metadata
_LARGEST_PREVIEW = 64_000_000  # pixels


def read(source: Source) -> Picture:
    segments = list(jpeg_segments(source.data))
    picture = _decode(source.data, segments, _reserve(source, segments))
    return replace(picture, pixels=cv2.cvtColor(picture.pixels, cv2.COLOR_RGBA2RGB))


def rewrite(source: Source, out: BinaryIO, recolor: Recolor, record: bytes) -> list[str]:
    segments = list(jpeg_segments(source.data))
    frame, end = _reserve(source, segments), segments[-1].start
    picture = _decode(source.data, segments, frame)
    metadata, notes = _for_copy([s for s in segments if s.is_metadata], source.path)
    if recolor(replace(picture, chroma_cell=frame.chroma_cell)):
        metadata = _refresh_metadata(metadata, recolor, picture.encoding)
        trailer = refresh_previews(source.data[end + 2 :], recolor, picture.encoding)
        coded = _coded_part(encode(picture.pixels, **coding_options(segments, frame)))
    else:
        coded, trailer = _coded_part(source.data), bytes(source.data[end + 2 :])
    _assemble(out, metadata, coded, trailer, record, end)
    return notes


def write_with_record(data: Buffer, out: BinaryIO, record: bytes) -> None:
    """Write a JPEG as it is, but for our record."""
    segments = list(jpeg_segments(data))
    metadata, end = [s for s in segments if s.is_metadata], segments[-1].start
    _assemble(out, metadata, _coded_part(data), data[end + 2 :], record, end)


def _reserve(source: Source, segments: list[Segment]) -> Frame:
    frame = read_frame(segments)
    source.reserve_for(frame.width, frame.height, bytes_per_pixel=10)
    return frame


def _for_copy(metadata: list[Segment], photo: Path) -> tuple[list[Segment], list[str]]:
    """The metadata without Content Credentials and with what the sidecars say, and notes for the user."""
    kept = c2pa.without_manifest(metadata)
    notes = [c2pa.NOTE] if len(kept) < len(metadata) else []
    own = next((s for s in kept if s.marker == APP1 and s.body.startswith(_XMP)), None)
    old = own.body.removeprefix(_XMP) if own else b""
    packet, more = xmp.for_copy(old, photo)
    if len(_XMP + packet) > _LARGEST_SEGMENT:
        packet = c2pa.without_reference(old)
        more.append("the rating and keywords in its sidecar are too long for a JPEG")
    if own:
        kept[kept.index(own)] = replace(own, body=_XMP + packet)
    elif packet:  # it belongs after JFIF and EXIF
        place = next((i for i, s in enumerate(kept) if s.marker not in (APP0, APP1)), len(kept))
        kept.insert(place, Segment(APP1, 0, _XMP + packet))
    return kept, list(dict.fromkeys(notes + more))


def refresh_previews(block: Buffer, recolor: Recolor, encoding: Encoding) -> bytes:
    """Metadata with the previews in it corrected. Each keeps its length, so no offset changes.

    Previews are found by content, because every maker has a place of its own for them.
    """
    result = bytearray(xmp.without_thumbnails(block))
    start = result.find(JPEG_START)
    for _ in range(_MOST_PREVIEWS):
        if start < 0:
            break
        end = start + len(JPEG_START)
        # Whatever is no colour JPEG stays: gain maps, depth maps, and bytes that only look like one.
        with suppress(TruewhiteError):
            segments = list(jpeg_segments(result, start))
            frame, is_gain_map = read_frame(segments), any(_GAIN_MAP.search(s.body) for s in segments)
            if frame.width * frame.height <= _LARGEST_PREVIEW and not is_gain_map:
                old = bytes(result[start : segments[-1].start + 2])
                result[start : start + len(old)] = _refreshed(old, recolor, encoding)
                end = start + len(old)
        start = result.find(JPEG_START, end)
    return bytes(result)


def _refreshed(old: bytes, recolor: Recolor, encoding: Encoding) -> bytes:
    segments = list(jpeg_segments(old))
    frame = read_frame(segments)
    picture = _decode(old, segments, frame, encoding)
    is_depth_map = (picture.pixels[..., :3] == picture.pixels[..., :1]).all()
    if is_depth_map or not recolor(replace(picture, is_preview=True)):
        return old
    # A preview may hold previews, but only ones that are smaller, so this ends.
    kept = c2pa.without_manifest([s for s in segments if s.is_metadata])
    header = b"\xff\xd8" + b"".join(map(bytes, _refresh_metadata(kept, recolor, picture.encoding)))
    options = coding_options(segments, frame)
    for attempt in (options, *({"quality": quality} for quality in (95, 90, 80, 65, 45, 25, 10, 1))):
        new = header + _coded_part(encode(picture.pixels, **attempt, optimize=True))
        if len(new) <= len(old):
            return new.ljust(len(old), b"\0")
    return bytes(len(old))


def _refresh_metadata(metadata: list[Segment], recolor: Recolor, encoding: Encoding) -> list[Segment]:
    """The segments for newly coded pixels, with no preview left in the old colours."""
    # Adobe's segment describes the old coding, and JFIF's extension holds only a thumbnail.
    kept = [s for s in metadata if (s.marker, s.body[:5]) not in ((APP14, b"Adobe"), (APP0, b"JFXX\0"))]
    kept = flashpix.edit_streams(kept, lambda stream: refresh_previews(stream, recolor, encoding))
    return [_refresh_segment(segment, recolor, encoding) for segment in _without_extended_thumbnails(kept)]


def _refresh_segment(segment: Segment, recolor: Recolor, encoding: Encoding) -> Segment:
    if segment.marker == APP0 and segment.body.startswith(b"JFIF\0"):
        return replace(segment, body=segment.body[:12] + b"\0\0")  # without its bitmap thumbnail
    if segment.body.startswith((_ICC, flashpix.PREFIX)):
        return segment
    body = refresh_previews(segment.body, recolor, encoding)
    if segment.marker == APP1 and body.startswith(EXIF_PREFIX):
        body = EXIF_PREFIX + _without_bitmap_thumbnail(body[len(EXIF_PREFIX) :])
    return replace(segment, body=body)


def _without_extended_thumbnails(metadata: list[Segment]) -> list[Segment]:
    """XMP that outgrows one segment goes on in others, and a thumbnail may lie across them."""
    pieces = [s for s in metadata if s.body.startswith(_EXTENDED_XMP)]
    start = len(_EXTENDED_XMP) + 40  # a digest, the whole length and this piece's offset
    text = io.BytesIO(xmp.without_thumbnails(b"".join(s.body[start:] for s in pieces)))
    blanked = {s: replace(s, body=s.body[:start] + text.read(len(s.body[start:]))) for s in pieces}
    return [blanked.get(segment, segment) for segment in metadata]


def _without_bitmap_thumbnail(block: bytes) -> bytes:
    """Early cameras store the EXIF thumbnail as a strip of pixels. Unlink and blank it."""
    with suppress(TruewhiteError):
        first = tiff_structure.first_directory(block)
        thumbnail = tiff_structure.read_directory(block, first.next_offset)
        if first.next_offset and Tag.STRIP_OFFSETS in thumbnail:
            thumbnail.check_complete()
            link = first.offset + 2 + 12 * len(first.entries)
            for start, end in [(link, link + 4), *thumbnail.segments()]:
                block = block[:start] + bytes(end - start) + block[end:]
    return block


def _decode(data: Buffer, segments: list[Segment], frame: Frame, untagged: Encoding | None = None) -> Picture:
    pixels, block, profile = (
        jpeg_pixels.decode(data, segments, frame),
        exif_block(segments),
        _profile(segments),
    )
    encoding = icc.read_profile(profile) if profile else untagged or space_encoding(exif.color_space(block))
    return Picture(pixels, encoding, 255, orientation=exif.orientation(block))


def _profile(segments: list[Segment]) -> bytes:
    """The ICC profile, which comes in numbered pieces. As in viewers, one that lacks a piece is ignored."""
    pieces = {s.body[12:13]: s.body[13:] for s in segments if s.marker == APP2 and s.body.startswith(_ICC)}
    is_whole = all(int.from_bytes(piece[:1]) <= len(pieces) for piece in pieces.values())
    return b"".join(piece[1:] for _, piece in sorted(pieces.items())) if is_whole else b""


def _coded_part(data: Buffer) -> bytes:
    """A JPEG's tables and scans: all of it but the start marker, the metadata and any trailer."""
    parts, position = [], 2
    for segment in jpeg_segments(data):
        if segment.is_metadata:
            parts.append(data[position : segment.start])
            position = segment.end
        elif segment.marker == END_OF_IMAGE:
            parts.append(data[position : segment.start + 2])
    return b"".join(parts)


def _assemble(
    out: BinaryIO, metadata: list[Segment], coded: bytes, trailer: Buffer, record: bytes, old_end: int
) -> None:
    """`old_end` is where the original had its end marker."""
    ours = Segment(APP15, 0, record + b"\n%d" % (len(coded) + len(trailer)))
    metadata = [s for s in metadata if not s.body.startswith(RECORD_PREFIX)] + [ours]
    size = 2 + sum(len(s.body) + 4 for s in metadata) + len(coded)
    position = out.write(b"\xff\xd8")
    for segment in metadata:
        distance = old_end + 2 - segment.start
        position += out.write(
            bytes(update_trailer_pointers(segment, trailer, distance, size - position - distance, size))
        )
    out.write(coded)
    out.write(trailer)
