"""Reading a CSV as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from catalog.errors import Refusal, listed, quoted, unknown

MAX_FILE_BYTES = 2**30
_HEADER_WITHIN = 20  # rows, since a title or a note may stand above it
_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: list[tuple[int, list[str]]]  # each with its line in the file

    def find(self, name: str) -> int | None:
        places = [at for at, column in enumerate(self.columns) if column == name] or [
            at for at, column in enumerate(self.columns) if column_key(column) == column_key(name)
        ]
        if len(places) > 1:
            raise Refusal(f"{self.name} has two columns named {quoted(name)}. Rename one.")
        return places[0] if places else None

    def require(self, name: str) -> int:
        if (place := self.find(name)) is None:
            raise unknown(f"column of {self.name}:", name, filter(None, self.columns))
        return place


def column_key(name: str) -> str:
    """`Item ID` and `item_id` are the same column."""
    return re.sub(r"[\s_-]+", "_", name.strip().strip('"').casefold())


def read_text(path: Path, encoding: str) -> str:
    if not path.exists():
        raise Refusal(f"There is no file {path}.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Refusal(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 30} GB.")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise Refusal(f"{path} is a workbook. Save it as CSV (UTF-8), and give that file.")
    try:
        return path.read_bytes().decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise Refusal(f"Unknown --encoding {quoted(encoding)}. Try cp1252 or utf-16.") from None
    except UnicodeError:
        raise Refusal(
            f"{path} is not {encoding} text. Save it as UTF-8, or name its encoding, as in "
            "--encoding cp1252 or --encoding utf-16."
        ) from None


def read_csv(path: Path, encoding: str, marks: Collection[str], advice: str) -> Table:
    """The header is the widest of the first rows that has a column named as one of `marks`."""
    text, keys = read_text(path, encoding), set(map(column_key, marks))
    csv.field_size_limit(MAX_FILE_BYTES)
    tops = [
        (separator, line, cells)
        for separator in ("\t" if path.suffix.lower() == ".tsv" else _SEPARATORS)
        for line, cells in islice(_rows(text, separator, path), _HEADER_WITHIN)
    ]
    headers = [top for top in tops if keys.intersection(map(column_key, top[2]))]
    if not headers:
        seen = max((cells for *_, cells in tops), key=len, default=[])
        found = f"Its columns seem to be: {listed(map(quoted, seen))}." if seen else "It is empty."
        raise Refusal(f"{path} has no column named {' or '.join(marks)}. {found} {advice}")
    # A title has one cell, so a wider header wins; but never a data row over the header above it.
    separator, start, header = min(headers, key=lambda top: (sum(map(bool, top[2])) < 2, top[1]))
    rows = []
    # A space after each separator is a way of typing, if the header has it. Else it is content.
    spaced = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
    columns = [name.strip().strip('"') for name in header]
    for line, cells in _rows(text, separator, path, strict=True, skipinitialspace=spaced):
        if line <= start or (len(cells) > 1 and [cell.strip() for cell in cells] == columns):
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            raise Refusal(
                f"{path}:{line} has {len(cells)} cells, and the header has {len(header)}. "
                f"Put text that holds {separator!r} in double quotes."
            )
        rows.append((line, [*cells, *[""] * len(header)][: len(header)]))
    return Table(str(path), columns, rows)


def _rows(text: str, separator: str, path: Path, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline=None)  # a spreadsheet changes line ends, inside cells too
    reader = csv.reader(lines, delimiter=separator, **dialect)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise Refusal(
            f"{path}:{line} is not valid CSV ({error}). Close each quoted cell, and write a "
            'quote inside one twice: "".'
        ) from None
