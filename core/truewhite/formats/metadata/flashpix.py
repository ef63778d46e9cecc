"""The FlashPix streams in a JPEG's APP2 segments (EXIF 2.32, 4.7.3): voice memos, previews and the like."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from truewhite.formats.segments import Segment

PREFIX = b"FPXR\0"
_STREAM_DATA = b"\2"
_FUJIFILM_PREVIEW = 512  # a stream that no contents list names, with a longer header in each segment


def edit_streams(metadata: list[Segment], edit: Callable[[bytes], bytes]) -> list[Segment]:
    """The segments with each stream edited as a whole. `edit` must keep a stream's length."""
    streams = defaultdict(list)
    for segment in metadata:
        if segment.body.startswith(PREFIX) and segment.body[6:7] == _STREAM_DATA:
            streams[int.from_bytes(segment.body[7:9])].append(segment)
    edited = {}
    for index, pieces in streams.items():
        header = 60 if index == _FUJIFILM_PREVIEW else 13
        stream, places = bytearray(), []
        for piece in pieces:
            # A piece may repeat the end of the one before.
            offset, data = int.from_bytes(piece.body[9:13]), piece.body[header:]
            is_repeat = 0 < offset < len(stream) and data.startswith(stream[offset:])
            start = offset if is_repeat else len(stream)
            stream[start:] = data
            places.append(slice(start, len(stream)))
        new = edit(bytes(stream))
        for piece, place in zip(pieces, places, strict=True):
            edited[piece] = replace(piece, body=piece.body[:header] + new[place])
    return [edited.get(segment, segment) for segment in metadata]
