"""Tables as people save them: any usual separator, a title above the header, empty rows, decimal commas."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from truewhite.errors import TruewhiteError

MAX_SIZE = 100_000_000
PHOTO_COLUMNS = ("name", "file", "filename", "file name", "file_name", "path", "photo", "image")
HEADER_WITHIN = 50  # rows
# A lone point or comma is a decimal one. With a second mark, or as a space, it can only part thousands.
_THOUSANDS = re.compile(r"(?![+-]?\d+[.,]\d+$)[+-]?\d{1,3}([., '])\d{3}(\1\d{3})*((?!\1)[.,]\d*)?")


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Row:
    place: str  # the file and line, to start a message with
    cells: dict[str, str]

    def number(self, column: str, unit: str = "") -> float:
        text = self.cells[column]
        plain = normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").removesuffix(unit).rstrip()
        if grouped := _THOUSANDS.fullmatch(plain):
            plain = plain.replace(grouped[1], "")
        try:
            value = float(plain.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise TruewhiteError(f"{self.place}: {column} must be a plain number, not {text!r}")
        return value


Header = Callable[[list[str]], list[str | None] | None]
"""Given a row, the name of each column that matters; or None if the row is not the header."""


def read_table(
    path: Path, columns: Mapping[str, Collection[str]], optional: Collection[str] = ()
) -> list[Row]:
    """The rows under the header. `columns` gives each column's other names, in lower case."""
    names = {alias: name for name, others in columns.items() for alias in (name, *others)}

    def header(titles: list[str]) -> list[str | None] | None:
        found = [names.get(title.lower()) for title in titles]
        return found if {*columns} <= {*found, *optional} else None

    rows = read_rows(path, header, ", ".join(name for name in columns if name not in optional))
    return [Row(row.place, dict.fromkeys(columns, "") | row.cells) for row in rows]


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_SIZE:
            raise TruewhiteError(f"{path}: over the limit of {MAX_SIZE // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise TruewhiteError(f"{path}: {error.strerror}") from error


def read_rows(path: Path, header: Header, needed: str) -> list[Row]:
    for lines in lines_by_separator(path):
        if (rows := rows_under(path, lines, header)) is not None:
            return rows
    raise TruewhiteError(f"{path}: found no header row with the columns {needed}")


def lines_by_separator(path: Path, separators: str = ",;\t|") -> Iterator[Iterator[Line]]:
    """The lines that are not empty, as each separator in turn would part them."""
    try:
        text = read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise TruewhiteError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from None
    return (_lines(path, text, separator) for separator in separators)


def _lines(path: Path, text: str, separator: str) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for line in reader:
            if any(cells := [cell.strip() for cell in line]):
                yield Line(reader.line_num, cells)
    except csv.Error as error:
        raise TruewhiteError(f"{path}: {error}") from error


def rows_under(path: Path, lines: Iterator[Line], header_of: Header) -> list[Row] | None:
    """None if there is no header."""
    for titles in islice(lines, HEADER_WITHIN):
        if header := header_of(titles.cells):
            break
    else:
        return None
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise TruewhiteError(f"{path}: line {titles.number}: two columns both give {repeated[0]}")

    rows = []
    for line in lines:
        if line.cells != titles.cells:  # tables that were joined end to end
            check_width(path, line, len(header))
            cells = {name: cell for name, cell in zip_longest(header, line.cells, fillvalue="") if name}
            rows.append(Row(f"{path}: line {line.number}", cells))
    return rows


def check_width(path: Path, line: Line, columns: int) -> None:
    if any(line.cells[columns:]):
        raise TruewhiteError(
            f"{path}: line {line.number}: more cells than columns; put decimal commas in quotes"
        )
