"""Content Credentials (C2PA), which no copy may carry.

A manifest is signed over the bytes of one file. A program that derives another file is to sign a new
manifest for it, which takes a certificate. With the old one, validators would report tampering.
"""

import re
from contextlib import suppress

from truewhite.errors import TruewhiteError
from truewhite.formats import tiff_structure
from truewhite.formats.segments import APP11, Segment
from truewhite.formats.source import Buffer
from truewhite.formats.tiff_structure import Tag

NOTE = "its Content Credentials (C2PA) are signed for the original alone, and were left out"
PNG_CHUNK, WEBP_CHUNK = b"caBX", b"C2PA"
BOX_UUID = bytes.fromhex("d8fec3d6 1b0e 483c 9297 5828877ec481")  # in HEIC and AVIF
_STORE = b"jumd" + bytes.fromhex("63327061 0011 0010 8000 00aa00389b71")  # its JUMBF description box
_PREFIXES = re.compile(rb"xmlns:([\w.-]{1,64})\s*=\s*[\"']http://purl\.org/dc/terms/[\"']")
_LOCATION = rb"\s*(?:self#jumbf|https?://|[^<>\"'\s]{0,999}\.c2pa\b)[^<>\"']*"


def without_manifest(metadata: list[Segment]) -> list[Segment]:
    """A JPEG's segments without those of the manifest store. Other JUMBF boxes stay."""

    def box(segment: Segment) -> bytes:
        """Every piece of a box repeats its number, length and type."""
        return segment.body[:4] + segment.body[8:16] if segment.marker == APP11 else b""

    stores = {box(s) for s in metadata if s.marker == APP11 and _STORE in s.body[20:48]}
    return [segment for segment in metadata if box(segment) not in stores]


def without_reference(packet: bytes) -> bytes:
    """XMP of the same length, without a `dcterms:provenance` that leads to a manifest.

    Archives use that property for a history of ownership, in words. That stays.
    """
    for prefix in set(_PREFIXES.findall(packet)[:8]):
        name = re.escape(prefix) + b":provenance"
        forms = (
            rb"(?<=\s)%b\s*=\s*[\"']%b[\"']" % (name, _LOCATION),
            rb"<%b\b[^<>]*(?<!/)>%b</%b\s*>" % (name, _LOCATION, name),
            rb"<%b\s+\w+:resource\s*=\s*[\"']%b[\"']\s*/>" % (name, _LOCATION),
        )
        packet = re.sub(b"|".join(forms), lambda found: b" " * len(found[0]), packet)
    return packet


def is_location(provenance: str) -> bool:
    """Whether a value of `dcterms:provenance` leads to a manifest."""
    return bool(re.match(_LOCATION.decode(), provenance))


def has_manifest(data: Buffer) -> bool:
    """Whether a file of any kind holds one."""
    if data[:4] not in tiff_structure.PLAIN_STARTS:
        return data.find(_STORE) >= 0
    with suppress(TruewhiteError):
        return any(Tag.C2PA in directory for directory in tiff_structure.directories(data))
    return False
