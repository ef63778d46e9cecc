"""Writing a copy of a TIFF with other pixels.

Everything but the pixels stays at its old offset, so maker notes and private tags, which hold offsets that
nobody else can follow, stay whole. New pixels take the old ones' place, and what does not fit is appended.
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from truewhite.errors import TruewhiteError
from truewhite.formats import tiff_structure
from truewhite.formats.metadata import c2pa
from truewhite.formats.source import Source
from truewhite.formats.tiff_structure import BYTE, LONG, LONG8, Directory, Entry, Span, Tag

Changes = dict[int, tuple[int, list[int]] | None]
"""For each tag, its new type and values, or None to remove it."""

_COPY_STEP = 1 << 24


class TiffEditor:
    """Call `keep_pixels` or `replace_pixels` once for each directory, in any order, then `finish`.

    The copy never has the original's Content Credentials, and `notes` says so where there were any.
    """

    def __init__(self, source: Source, directories: list[Directory], out: BinaryIO) -> None:
        self._source, self._directories, self._out = source, directories, out
        self._end = len(source.data)
        self.notes = [c2pa.NOTE] if any(Tag.C2PA in directory for directory in directories) else []
        self._changes: dict[int, Changes] = {}
        self._offset_type = LONG8 if tiff_structure.is_bigtiff(source.data) else LONG
        values = (d.span(tag) for d in directories for tag in d.entries)
        starts = (value[0] for value in values if value and value[1] <= self._end)
        self._anchors = sorted({*(d.offset for d in directories), *starts, self._end})

        self.metadata: list[Span] = []  # all of the file that is not pixels
        position = 0
        for start, end in _merged(span for d in directories for span in self._room(d)):
            self.metadata.append((position, start))
            position = end
        self.metadata.append((position, self._end))
        for span in self.metadata:
            self._copy(span)

    def keep_pixels(self, directory: Directory) -> None:
        for span in self._room(directory):
            self._copy(span)

    def replace_pixels(self, directory: Directory, segments: Iterable[bytes | memoryview]) -> None:
        room = deque(self._room(directory))
        offsets, sizes = [], []
        for segment in segments:
            while room and room[0][1] - room[0][0] < len(segment):
                room.popleft()
            if room:
                start, end = room.popleft()
                room.appendleft((start + len(segment), end))
                self.write_at(start, segment)
            else:
                start = self._append(segment)
            offsets.append(start)
            sizes.append(len(segment))
        offsets_tag, sizes_tag = directory.segment_tags()
        self.change(
            directory, {offsets_tag: (self._offset_type, offsets), sizes_tag: (self._offset_type, sizes)}
        )

    def change(self, directory: Directory, changes: Changes) -> None:
        self._changes.setdefault(directory.offset, {}).update(changes)

    def remove(self, directory: Directory, tag: int) -> None:
        """Take a tag out and blank its value, unless a false offset or count makes it overlap another."""
        self.change(directory, {tag: None})
        start, end = directory.span(tag) or (0, 0)
        in_pixels = any(s < end and start < e for d in self._directories for s, e in d.segments())
        if start >= 8 and not in_pixels and end <= self._next_anchor(start):
            for at, stop in _steps((start, end)):
                self.write_at(at, bytes(stop - at))

    def replace_xmp(self, packet: bytes) -> None:
        """Give the first directory this XMP, less any link to Content Credentials."""
        cleared = c2pa.without_reference(packet)
        if cleared != packet:
            self.notes = [c2pa.NOTE]
        self.remove(self._directories[0], Tag.XMP)
        self.change(self._directories[0], {Tag.XMP: (BYTE, list(cleared))})

    def write_at(self, offset: int, data: bytes | bytearray | memoryview) -> None:
        self._out.seek(offset)
        self._out.write(data)

    def finish(self, trailer: bytes) -> None:
        pointer, count, entry = tiff_structure.layout(self._source.data)
        moved = {0: 0}
        # Backwards, so that each directory knows where the ones it points to went.
        for directory in reversed(self._directories):
            if Tag.SUB_DIRECTORIES in directory:
                children = [moved.get(child, child) for child in directory.integers(Tag.SUB_DIRECTORIES)]
                self.change(directory, {Tag.SUB_DIRECTORIES: (self._offset_type, children)})
            if Tag.C2PA in directory:
                self.remove(directory, Tag.C2PA)
            if not (entries := self._entries(directory)):  # a manifest may have had a directory to itself
                moved[directory.offset] = moved.get(directory.next_offset, 0)
                continue
            moved[directory.offset] = self._append(
                count.pack(len(entries))
                + b"".join(entry.pack(tag, e.type, e.count, e.field) for tag, e in sorted(entries.items()))
                + pointer.pack(moved.get(directory.next_offset, 0))
            )
        self.write_at(pointer.size, pointer.pack(moved[self._directories[0].offset]))
        self._append(trailer)

    def _entries(self, directory: Directory) -> dict[int, Entry]:
        pointer = tiff_structure.layout(directory.data)[0]
        entries = dict(directory.entries)
        for tag, change in self._changes.get(directory.offset, {}).items():
            entries.pop(tag, None)
            if change is not None:
                value = tiff_structure.pack_numbers(directory.data, *change)
                field = value if len(value) <= pointer.size else pointer.pack(self._append(value))
                entries[tag] = Entry(change[0], len(change[1]), field)
        return entries

    def _room(self, directory: Directory) -> list[Span]:
        """The space that the pixels take. A byte count that runs into a directory or a value is cut short."""
        return _merged((s, min(e, self._next_anchor(s))) for s, e in directory.segments() if s >= 8)

    def _next_anchor(self, offset: int) -> int:
        """Where the next directory or value begins, or else the original ends."""
        return self._anchors[min(bisect_right(self._anchors, offset), len(self._anchors) - 1)]

    def _append(self, data: bytes | memoryview) -> int:
        start = self._end + self._end % 2
        self._end = start + len(data)
        if self._end >= 1 << 32 and self._offset_type == LONG:
            raise TruewhiteError("the copy would pass the 4 GB limit of TIFF; save the original as BigTIFF")
        self.write_at(start, data)
        return start

    def _copy(self, span: Span) -> None:
        for start, end in _steps(span):
            self._source.file.seek(start)
            self.write_at(start, self._source.file.read(end - start))


def _steps(span: Span) -> Iterator[Span]:
    return ((start, min(start + _COPY_STEP, span[1])) for start in range(*span, _COPY_STEP))


def _merged(spans: Iterable[Span]) -> list[Span]:
    """Sorted, and joined where they touch or only a byte of padding lies between."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
