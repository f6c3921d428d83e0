from argparse import ArgumentParser
from pathlib import Path

from catalog.editing.change import Change, Done
from catalog.editing.labels import import_labels
from catalog.management.base import Options
from catalog.management.writing import (
    WriteCommand,
    add_by,
    add_choices,
    add_dataset,
    add_encoding,
    add_text,
    choices_of,
)
from catalog.project import Project


class Command(WriteCommand):
    help = "Import a person's labels as a new label set."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file",
            type=Path,
            metavar="FILE",
            help="A CSV with the columns item_id and label, or a folder of <item_id>.txt.",
        )
        add_dataset(parser)
        add_text(parser, "--set", "NAME", "A name for the new set.", required=True)
        add_by(parser, required=True)
        parser.add_argument("--guideline", type=Path, metavar="FILE", help="The rules followed.")
        add_text(parser, "--note", "TEXT", "A remark on the whole set.")
        add_choices(parser)
        add_encoding(parser)

    def edit(self, project: Project, change: Change, options: Options) -> Done:
        return import_labels(
            project,
            change,
            options["file"],
            dataset_id=options["dataset_id"],
            name=options["set"],
            by=options["by"],
            guideline=options["guideline"],
            note=options["note"],
            choices=choices_of(options),
            encoding=options["encoding"],
        )
