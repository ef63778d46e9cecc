"""Tables as people save them: any usual separator, a title above the header, empty rows, decimal commas."""

import csv
import io
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from truewhite.errors import TruewhiteError

MAX_SIZE = 100_000_000
PHOTO_COLUMNS = ("name", "file", "filename", "file name", "file_name", "path", "photo", "image")
_HEADER_WITHIN = 50  # rows
# A lone point or comma is a decimal one. With a second mark, or as a space, it can only part thousands.
_THOUSANDS = re.compile(r"(?![+-]?\d+[.,]\d+$)[+-]?\d{1,3}([., '])\d{3}(\1\d{3})*((?!\1)[.,]\d*)?")


@dataclass(frozen=True)
class Row:
    place: str  # the file and line, to start a message with
    cells: dict[str, str]

    def number(self, column: str) -> float:
        text = self.cells[column]
        plain = normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
        if grouped := _THOUSANDS.fullmatch(plain):
            plain = plain.replace(grouped[1], "")
        try:
            value = float(plain.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise TruewhiteError(f"{self.place}: {column} must be a plain number, not {text!r}")
        return value


def read_table(
    path: Path, columns: Mapping[str, Collection[str]], optional: Collection[str] = ()
) -> list[Row]:
    """The rows under the header. `columns` gives each column's other names, in lower case."""
    try:
        if path.stat().st_size > MAX_SIZE:
            raise TruewhiteError(f"{path}: a table may be at most {MAX_SIZE // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig")
        for separator in ",;\t|":
            rows = _rows(path, text, separator, columns, optional)
            if rows is not None:
                return rows
    except OSError as error:
        raise TruewhiteError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError:
        raise TruewhiteError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from None
    except csv.Error as error:
        raise TruewhiteError(f"{path}: {error}") from error
    needed = ", ".join(name for name in columns if name not in optional)
    raise TruewhiteError(f"{path}: found no header row with the columns {needed}")


def _rows(
    path: Path, text: str, separator: str, columns: Mapping[str, Collection[str]], optional: Collection[str]
) -> list[Row] | None:
    names = {alias: name for name, others in columns.items() for alias in (name, *others)}
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    lines = (cells for cells in ([cell.strip() for cell in line] for line in reader) if any(cells))
    for _, titles in zip(range(_HEADER_WITHIN), lines, strict=False):
        header = [names.get(title.lower()) for title in titles]
        if {*columns} <= {*header, *optional}:
            break
    else:
        return None
    if repeated := [name for name in columns if header.count(name) > 1]:
        raise TruewhiteError(f"{path}: line {reader.line_num}: two columns both give {repeated[0]}")

    rows = []
    for cells in lines:
        place = f"{path}: line {reader.line_num}"
        if cells == titles:  # tables that were joined end to end
            continue
        if any(cells[len(header) :]):
            raise TruewhiteError(f"{place}: more cells than columns; put decimal commas in quotes")
        found = {name: cell for name, cell in zip(header, cells, strict=False) if name}
        rows.append(Row(place, dict.fromkeys(columns, "") | found))
    return rows
