"""The type of a column, judged from its values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from catalog.editing.change import Record
from catalog.errors import quoted
from catalog.records.datasets import FieldValue

MAX_CHOICES = 30
# No leading zero and at most 15 digits: a postcode or a long id is no quantity.
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,14})")
_NUMBER = re.compile(rf"{_INTEGER.pattern}(\.[0-9]+)?([eE][-+]?[0-9]{{1,2}})?")
_NO_NUMBER = ("nan", "na", "n/a", "#n/a", "null", "none", "-")


@dataclass(frozen=True)
class TypedColumn:
    declaration: Record
    values: dict[str, FieldValue]  # by cell; one that stands for no value is left out
    doubt: str = ""


def typed(name: str, cells: Sequence[str]) -> TypedColumn:
    distinct, head = sorted(set(cells)), {"name": name}
    if all(cell.casefold() in ("true", "false") for cell in distinct):
        return TypedColumn(
            head | {"type": "boolean"}, {c: c.casefold() == "true" for c in distinct}
        )
    present = [cell for cell in distinct if cell.casefold() not in _NO_NUMBER]
    strays = [cell for cell in present if not _NUMBER.fullmatch(cell)]
    if present and not strays:
        return _numbers(name, present)
    doubt = ""
    numeric = sum(bool(re.fullmatch(r"[-+]?\d[\d.,\s]*", cell)) for cell in present)
    if 2 * numeric > len(present):
        doubt = (
            f"The field {name} is text, so it takes no range in --where: {quoted(strays[0])} is "
            "not a plain number such as 1200.5."
        )
    declaration: Record = head | {"type": "text"}
    repeats = len(distinct) < len(cells)
    if repeats and len(distinct) <= MAX_CHOICES and all(len(cell) <= 60 for cell in distinct):
        declaration |= {"type": "choice", "values": distinct}
    return TypedColumn(declaration, {cell: cell for cell in distinct}, doubt)


def _numbers(name: str, cells: Sequence[str]) -> TypedColumn:
    fractions = [cell for cell in cells if not _INTEGER.fullmatch(cell)]
    if not fractions:
        return TypedColumn({"name": name, "type": "integer"}, {cell: int(cell) for cell in cells})
    doubt = ""
    if all(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell) for cell in fractions):
        doubt = f"In the field {name}, the point in {fractions[0]} was read as a decimal point."
    return TypedColumn({"name": name, "type": "number"}, {c: float(c) for c in cells}, doubt)
