"""GLib's key files, in which RawTherapee keeps profiles and options. Only lines that are set change."""

import re

from truewhite.errors import TruewhiteError

_GROUP = re.compile(r"\s*\[([^\[\]]+)\]\s*")
_ENTRY = re.compile(r"\s*([^=\[#\s][^=]*)=(.*)", re.DOTALL)


class KeyFile:
    def __init__(self, data: bytes) -> None:
        text = data.decode("utf-8-sig", "surrogateescape")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._lines: list[tuple[str | None, str | None, str]] = []  # each with its group and key
        group = None
        for number, line in enumerate(re.findall(r"[^\n]*\n|[^\n]+", text), start=1):
            key = None
            if heading := _GROUP.fullmatch(line):
                group = heading[1]
            elif (entry := _ENTRY.fullmatch(line)) and group is not None and "\0" not in line:
                key = entry[1].strip()
            elif line.strip() and not line.lstrip().startswith("#"):
                raise TruewhiteError(f"line {number} is neither a group nor a setting")
            self._lines.append((group, key, line if line.endswith("\n") else line + self._newline))

    def get(self, group: str, key: str) -> str | None:
        values = [line.partition("=")[2].strip() for *place, line in self._lines if place == [group, key]]
        return values[-1] if values else None

    def set(self, group: str, key: str, value: object) -> None:
        lines, new = self._lines, (group, key, f"{key}={value}{self._newline}")
        if self.get(group, key) is not None:
            self._lines = [new if line[:2] == (group, key) else line for line in lines]
        elif members := [index for index, line in enumerate(lines) if line[0] == group and line[2].strip()]:
            lines.insert(members[-1] + 1, new)
        else:
            lines += [(group, None, f"{self._newline * bool(lines)}[{group}]{self._newline}"), new]

    def __bytes__(self) -> bytes:
        return "".join(line for _, _, line in self._lines).encode("utf-8", "surrogateescape")
