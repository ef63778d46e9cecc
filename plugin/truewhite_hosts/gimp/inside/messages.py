"""How the plug-in and the core talk: a line of JSON, then the binary parts whose sizes it gives."""

import json

MYPY = False
if MYPY:
    from typing import IO, Any, Sequence

PROTOCOL = 1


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
    line = stream.readline()
    if not line:
        raise EOFError
    fields = json.loads(line.decode("ascii"))
    parts = [bytearray(size) for size in fields.pop("sizes")]
    for part in parts:
        if stream.readinto(part) != len(part):  # type: ignore[attr-defined]
            raise EOFError
    return fields, parts
