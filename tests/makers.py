"""Small files in the makers' own layouts, which LibRaw reads."""

import io
import struct

import numpy as np
from PIL import Image

from scripts.simulate import X_TRANS

_TYPES = {"B": 1, "H": 3, "I": 4, "2I": 5}


def directory(entries, at):
    """A TIFF directory that lies at the offset `at`, followed by its long values."""
    table, values = b"", b""
    for tag, value in sorted(entries.items()):
        if isinstance(value, tuple):
            code, numbers = value[0], np.ravel(value[1]).tolist()
            stored = [n for x in numbers for n in (round(x * 1000), 1000)] if code == "2I" else numbers
            kind, count, value = _TYPES[code], len(numbers), struct.pack(f"<{len(stored)}{code[-1]}", *stored)
        else:
            kind, value = (2, value.encode() + b"\0") if isinstance(value, str) else (7, value)
            count = len(value)
        if len(value) > 4:
            value, values = struct.pack("<I", at + 6 + 12 * len(entries) + len(values)), values + value
        table += struct.pack("<HHI4s", tag, kind, count, value)
    return struct.pack("<H", len(entries)) + table + bytes(4) + values


def jpeg(width, height):
    Image.new("RGB", (width, height)).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def maker_tiff(path, make, model, data, note=None, preview=b"", raw_tags=None):
    """An RGGB mosaic of 14 bits as in a NEF or PEF. `note` makes the maker note, given its offset."""
    pixels, (height, width) = data.tobytes(), data.shape[:2]
    start = 4096 + len(preview)
    raw = {
        254: ("I", 0), 256: ("I", width), 257: ("I", height), 258: ("H", 14), 259: ("H", 1),
        262: ("H", 32803), 273: ("I", start), 277: ("H", 1), 278: ("I", height), 279: ("I", len(pixels)),
        33421: ("H", (2, 2)), 33422: ("B", (0, 1, 1, 2)),
    }  # fmt: skip
    blocks = {
        0: b"II*\0\x08\0\0\0",
        8: directory({271: make, 272: model, 330: ("I", (512, 1024)), 34665: ("I", 2048)}, 8),
        512: directory({254: ("I", 1), 513: ("I", 4096 * bool(preview)), 514: ("I", len(preview))}, 512),
        1024: directory(raw | (raw_tags or {}), 1024),
        2048: directory({37500: note(2048 + 18)} if note else {34855: ("H", 100)}, 2048),
        4096: preview + pixels,
    }
    content = b""
    for at, block in blocks.items():
        content = content.ljust(at, b"\0") + block
    path.write_bytes(content)
    return path


def nikon_note(entries):
    return lambda at: b"Nikon\0\2\x10\0\0II*\0\x08\0\0\0" + directory(entries, 8)


def raf(path, data, model="X-T2", gains=(570, 302, 540), bias=-0.72, frame=None):
    """An X-Trans mosaic of 14 bits with black at 0. `frame` is top, left, height and width."""
    frame, (red, green, blue) = frame or (0, 0, *data.shape), gains
    records = {
        0x100: struct.pack(">2H", *data.shape),
        0x110: struct.pack(">2H", *frame[:2]),
        0x111: struct.pack(">2H", *frame[2:]),
        0x121: struct.pack(">2H", *data.shape),
        0x130: bytes([12] * 4),
        0x131: bytes(X_TRANS.ravel()[::-1].tolist()),
        0x2FF0: struct.pack(">4H", green, red, green, blue),
        0x9650: struct.pack(">2h", round(100 * bias), 100),
    }
    table = struct.pack(">I", len(records))
    table += b"".join(struct.pack(">2H", tag, len(value)) + value for tag, value in records.items())
    exif = b"Exif\0\0II*\0\x08\0\0\0" + directory({271: "FUJIFILM", 272: model}, 8)
    preview = b"\xff\xd8\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg(16, 16)[2:]
    numbers = {0xF001: data.shape[1], 0xF002: len(data), 0xF003: 14, 0xF007: 256, 0xF008: data.nbytes}
    first = struct.pack("<HHHIII", 1, 0xF000, 13, 1, 26, 0)
    sensor = b"II*\0\x08\0\0\0" + first + directory({tag: ("I", n) for tag, n in numbers.items()}, 26)
    parts = preview, table, sensor.ljust(256, b"\0") + data.tobytes()
    starts = np.cumsum([148, *map(len, parts)])
    spans = b"".join(struct.pack(">2I", at, len(part)) for at, part in zip(starts, parts, strict=False))
    header = (b"FUJIFILMCCD-RAW 0201FF000000" + model.encode()).ljust(60, b"\0") + b"0100"
    path.write_bytes((header.ljust(84, b"\0") + spans).ljust(148, b"\0") + b"".join(parts))
    return path
