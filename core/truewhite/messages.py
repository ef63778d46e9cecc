"""How our processes talk: a line of JSON, then any binary parts, whose sizes the line gives.

Workers, GIMP's plug-in and darktable's script all use it. GIMP 2.10 runs a copy of this file on Python 2.7.
"""

import json
import os

MYPY = False
if MYPY:
    from typing import IO, Any, Sequence


def send(stream, fields, parts=()):
    # type: (IO[bytes], dict[str, Any], Sequence[Sequence[bytes | memoryview]]) -> None
    """Each part is a list of pieces, which saves joining them."""
    header = dict(fields, sizes=[sum(len(piece) for piece in part) for part in parts])
    stream.write(json.dumps(header).encode("ascii") + b"\n")
    for part in parts:
        for piece in part:
            stream.write(piece)
    stream.flush()


def receive(stream):
    # type: (IO[bytes]) -> tuple[dict[str, Any], list[bytearray]]
    """Raises EOFError once the other side has gone."""
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    fields = json.loads(line.decode("ascii"))
    parts = [bytearray(size) for size in fields.pop("sizes")]
    for part in parts:
        if stream.readinto(part) != len(part):  # type: ignore[attr-defined]
            raise EOFError
    return fields, parts


def take_stdout():
    # type: () -> IO[bytes]
    """Standard output, for messages alone. From now on, whatever a library prints goes to standard error."""
    stream = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return stream
