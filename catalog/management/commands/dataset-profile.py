from argparse import ArgumentParser

from catalog.editing.change import Change, Done
from catalog.editing.profiles import write_profile
from catalog.management.base import Options
from catalog.management.writing import (
    WriteCommand,
    add_dataset,
)
from catalog.project import Project


class Command(WriteCommand):
    help = "Write a dataset's profile: its items' lengths, and the shape of its references."

    def add_options(self, parser: ArgumentParser) -> None:
        add_dataset(parser)
        parser.add_argument(
            "--with-text",
            action="store_true",
            help="Show the items on the dataset's page. Only if git holds every item's file.",
        )

    def edit(self, project: Project, change: Change, options: Options) -> Done:
        return write_profile(
            project, change, dataset_id=options["dataset_id"], with_text=options["with_text"]
        )
