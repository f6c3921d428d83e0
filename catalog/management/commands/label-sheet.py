from argparse import ArgumentParser
from pathlib import Path

from catalog.editing.label_sheets import write_sheet
from catalog.management.base import Options
from catalog.management.writing import (
    ReportingCommand,
    add_choices,
    add_dataset,
    add_many,
    add_text,
    choices_of,
)


class Command(ReportingCommand):
    help = "Write a CSV for a person to fill with labels. `evh label-import` reads it back."

    def add_options(self, parser: ArgumentParser) -> None:
        add_dataset(parser)
        parser.add_argument("--out", type=Path, metavar="FILE", required=True, help="A new file.")
        parser.add_argument(
            "--items",
            choices=("unlabelled", "all", "disagree"),
            help="Default: unlabelled, or all that --item names. `disagree` needs --runs.",
        )
        add_many(parser, "--item", "ID", "Only this item.")
        add_many(parser, "--runs", "A,B", "Show these arms' outputs.")
        add_text(parser, "--propose", "ARM", "Offer this arm's output as each label.")
        add_choices(parser)

    def run(self, options: Options) -> None:
        done = write_sheet(
            self.open_project(options),
            options["out"],
            dataset_id=options["dataset_id"],
            which=options["items"] or "",
            item_ids=options["item"],
            runs=options["runs"],
            propose=options["propose"],
            choices=choices_of(options),
        )
        self.report(done, options)
