from argparse import ArgumentParser

from catalog.editing.change import Change, Done
from catalog.editing.references import promote_labels
from catalog.management.base import Options
from catalog.management.writing import (
    WriteCommand,
    add_by,
    add_dataset,
    add_many,
    add_text,
)
from catalog.project import Project


class Command(WriteCommand):
    help = "Copy labels to a new reference, with where they came from, who chose them and why."

    def add_options(self, parser: ArgumentParser) -> None:
        add_dataset(parser)
        add_many(
            parser,
            "--labels",
            "[DATASET/]SET",
            "A label set. Where several label an item, the first wins.",
            required=True,
        )
        parser.add_argument(
            "--tier", choices=("gold", "silver"), required=True, help="Gold decides; silver ranks."
        )
        add_text(parser, "--reason", "TEXT", "Why, in three words or more.", required=True)
        add_by(parser, required=True)
        add_many(parser, "--items", "A,B", "Only these items.")
        add_text(parser, "--name", "NAME", "The reference's name (default: the dataset's id).")

    def edit(self, project: Project, change: Change, options: Options) -> Done:
        same = ("dataset_id", "labels", "tier", "reason", "by", "name")
        return promote_labels(
            project, change, item_ids=options["items"], **{name: options[name] for name in same}
        )
