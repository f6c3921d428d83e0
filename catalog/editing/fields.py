"""The type of a column, judged from its values."""

import re
from collections.abc import Callable, Sequence

from catalog.editing.change import Record
from catalog.records.datasets import FieldValue

MAX_CHOICES = 30
# No leading zero and at most 15 digits: a postcode or a long id is no quantity.
_INTEGER = r"-?(0|[1-9][0-9]{0,14})"


def declare(name: str, cells: Sequence[str]) -> tuple[Record, Callable[[str], FieldValue]]:
    """A field's declaration, and how to read its cells. Fields are private until someone says."""
    values, head = sorted(set(cells)), {"name": name}
    if all(value.casefold() in ("true", "false") for value in values):
        return head | {"type": "boolean"}, lambda cell: cell.casefold() == "true"
    if all(re.fullmatch(_INTEGER, value) for value in values):
        return head | {"type": "integer"}, int
    if all(re.fullmatch(rf"{_INTEGER}(\.[0-9]+)?([eE][-+]?[0-9]{{1,2}})?", v) for v in values):
        return head | {"type": "number"}, float
    repeats = len(values) < len(cells)
    if repeats and len(values) <= MAX_CHOICES and all(len(value) <= 60 for value in values):
        return {**head, "type": "choice", "values": values}, str
    return head | {"type": "text"}, str
