"""Undoing what a spreadsheet does to a cell: `true` turns `TRUE`, and `007` turns `7`."""

import re
from collections import defaultdict
from collections.abc import Iterable

SEPARATOR = "|"  # between answers in one cell
_NUMBER = re.compile(r"[-+]?(\d{1,40}([.,]\d{0,40})?|\.\d{1,40})([eE][-+]?\d{1,2})?", re.ASCII)


def cell_value(text: str) -> str | float:
    """What a spreadsheet takes the text for. Two spellings of one value cannot be told apart."""
    text = text.strip()
    if text.casefold() in ("true", "false"):
        return text.casefold()
    return float(f"{float(text.replace(',', '.')):.15g}") if _NUMBER.fullmatch(text) else text


def by_value(texts: Iterable[str]) -> dict[str | float, list[str]]:
    found = defaultdict(list)
    for text in dict.fromkeys(texts):
        found[cell_value(text)].append(text)
    return dict(found)


def accepting_word(answers: Iterable[str]) -> str:
    """The label that accepts a proposal: `yes`, unless that could be an answer itself."""
    return "accept proposal" if {"yes", "no"} & {a.strip().casefold() for a in answers} else "yes"
