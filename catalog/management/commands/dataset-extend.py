from argparse import ArgumentParser

from catalog.editing.change import Change, Done
from catalog.editing.versions import extend_dataset
from catalog.management.base import Options
from catalog.management.writing import (
    WriteCommand,
    add_text,
)
from catalog.project import Project


class Command(WriteCommand):
    help = "Make a dataset's next version: its items, and picks from other datasets."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("parent", metavar="DATASET", help="The version to start from.")
        add_text(parser, "--dataset-id", "ID", "The new version's id.", required=True)
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument(
            "--picks", action="store_true", help="Every pick that waits for it, or for any dataset."
        )
        which.add_argument(
            "--pick", action="append", metavar="[DATASET:]ITEM", help="This item. Repeatable."
        )

    def edit(self, project: Project, change: Change, options: Options) -> Done:
        return extend_dataset(
            project,
            change,
            parent_id=options["parent"],
            dataset_id=options["dataset_id"],
            names=options["pick"] or (),
        )
