"""Writing device profiles in version 2 (ICC.1:2001-04), which Argyll needs and all others read."""

import struct

import numpy as np

from truewhite.color import Array
from truewhite.formats.icc import assemble_profile, fixed_point

Tags = dict[bytes, bytes]
_CLASSES = {"input": b"scnr", "display": b"mntr", "output": b"prtr"}
# Tables hold L* = 100 as 0xFF00, and a* = b* = 0 as 0x8000.
_LAB_SCALE, _LAB_SHIFT = np.array([0xFF00 / 100, 256, 256]) / 0xFFFF, np.array([0, 128, 128])


def lab_to_codes(lab: Array) -> Array:
    return np.asarray((lab + _LAB_SHIFT) * _LAB_SCALE)


def codes_to_lab(codes: Array) -> Array:
    return np.asarray(codes / _LAB_SCALE - _LAB_SHIFT)


def table_tag(curves: Array, nodes: Array) -> bytes:
    """Three curves (entries, 3) that lead into a cube (size ** 3, outputs). All values run from 0 to 1."""
    size, outputs = round(len(nodes) ** (1 / 3)), nodes.shape[1]
    head = (
        b"mft2"
        + struct.pack(">4x3Bx", 3, outputs, size)
        + fixed_point(np.eye(3))
        + struct.pack(">HH", len(curves), 2)
    )
    return head + _words(curves.T) + _words(nodes) + _words(np.tile([0, 1], outputs))


def matrix_tags(curves: Array, colorants: Array) -> Tags:
    """From curves (entries, 3) and the XYZ of each channel, in rows."""
    tags = {}
    for letter, curve, colorant in zip((b"r", b"g", b"b"), curves.T, colorants, strict=True):
        is_straight = np.allclose(curve, np.linspace(0, 1, len(curve)))
        tags[letter + b"TRC"] = b"curv" + (
            bytes(8) if is_straight else struct.pack(">4xI", len(curve)) + _words(curve)
        )
        tags[letter + b"XYZ"] = _xyz(colorant)
    return tags


def video_tag(curves: Array) -> Tags:
    """What the system loads into the graphics card."""
    return {b"vcgt": b"vcgt" + struct.pack(">4xI3H", 0, 3, len(curves), 2) + _words(curves.T)}


def device_profile(name: str, device_class: str, white: Array, tags: Tags) -> bytes:
    plain, wide = name.encode("ascii", "replace") + b"\0", f"{name}\0".encode("utf-16-be", "replace")
    description = (
        b"desc" + struct.pack(">4xI", len(plain)) + plain + struct.pack(">4xI", len(wide) // 2) + wide
    )
    common = {
        b"desc": description + bytes(70),
        b"cprt": b"text\0\0\0\0Made with Truewhite\0",
        b"wtpt": _xyz(white),
    }
    connection = b"Lab " if b"A2B0" in tags else b"XYZ "
    return assemble_profile(common | tags, 0x02400000, _CLASSES[device_class] + b"RGB " + connection)


def _xyz(xyz: Array) -> bytes:
    return b"XYZ \0\0\0\0" + fixed_point(xyz)


def _words(values: Array) -> bytes:
    return bytes(np.rint(np.clip(values, 0, 1) * 0xFFFF).astype(">u2").tobytes())
