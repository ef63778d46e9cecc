"""What a HEIC, AVIF, WebP or JPEG XL file holds besides its pixels."""

from dataclasses import dataclass

from truewhite.formats import cicp, icc
from truewhite.formats.picture import Encoding


@dataclass(frozen=True)
class Contents:
    profile: bytes  # its own ICC profile, or one that says the same as its other marks
    exif: bytes  # from the TIFF header on
    xmp: bytes
    extras: tuple[str, ...] = ()  # what a copy in another format lacks, such as "depth map"


def encoding_of(profile: bytes, format_name: str) -> Encoding:
    """An HDR picture's profile names its real curve in a tag, and otherwise only imitates it."""
    cicp.refuse_hdr(int.from_bytes(icc.tags_of(profile).get(b"cicp", b"")[9:10]), format_name)
    return icc.read_profile(profile)


def exif_in(box: bytes) -> bytes:
    """HEIF and JPEG XL both start it with the distance to its TIFF header."""
    return box[4 + int.from_bytes(box[:4]) :]
