"""`--items FILE`: the ids to test on."""

from argparse import ArgumentParser
from pathlib import Path

from catalog.errors import Refusal


def add_items_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--items", metavar="FILE", help="Test only on the item ids in this file, one a line."
    )


def listed_items(file: str | None) -> set[str] | None:
    if file is None:
        return None
    try:
        return {line.strip() for line in Path(file).read_text(encoding="utf-8-sig").split("\n")} - {
            ""
        }
    except UnicodeDecodeError:
        raise Refusal(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
