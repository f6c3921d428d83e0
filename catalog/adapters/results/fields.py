"""Which of the facts that a tool stores with each item are fields to slice by."""

import re
from collections.abc import Mapping, Sequence

from catalog.records import Field
from catalog.records.datasets import FieldType, FieldValue
from catalog.records.scores import as_number

ROWS_SAMPLED = 200
MAX_FIELDS = 40
MAX_VALUE_LENGTH = 80
_FEW = 12
_NAME = re.compile(r"\w[\w .()/-]{0,39}")


def short_scalars(facts: Mapping[str, object]) -> dict[str, FieldValue]:
    return {
        name: value
        for name, value in facts.items()
        if isinstance(value, str | int | float) and _is_short(value)
    }


def infer_fields(sample: Sequence[Mapping[str, object]]) -> tuple[Field, ...]:
    """The facts that are short scalars throughout the sample. All are private."""
    fields = []
    for name in dict.fromkeys(name for facts in sample for name in facts):
        values = [value for facts in sample if (value := facts.get(name)) not in (None, "")]
        if values and _NAME.fullmatch(name) and all(map(_is_short, values)):
            fields.append(Field(name=name, type=_type_of(values)))
    return tuple(fields[:MAX_FIELDS])


def _is_short(value: object) -> bool:
    if isinstance(value, str):
        return 0 < len(value) <= MAX_VALUE_LENGTH and "\n" not in value
    return isinstance(value, bool) or as_number(value) is not None


def _type_of(values: Sequence[object]) -> FieldType:
    kinds, distinct = set(map(type, values)), len(set(values))
    if kinds == {bool}:
        return "boolean"
    if kinds == {int}:
        # A level from 1 to 5 is for grouping; a count of words is for ranges.
        return "choice" if distinct <= min(_FEW, len(values) / 2) else "integer"
    if kinds <= {int, float}:
        return "number"
    return "choice" if distinct <= max(_FEW, len(values) / 2) else "text"
