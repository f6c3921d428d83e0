from argparse import ArgumentParser

from catalog.editing.change import Change, Done
from catalog.editing.rounds import close_round
from catalog.management.base import Options
from catalog.management.writing import (
    WriteCommand,
    add_allowances,
    add_by,
    add_round,
    add_text,
)
from catalog.project import Project


class Command(WriteCommand):
    help = "Close a round with a conclusion. If its promotion is refused, the round stays open."

    def add_options(self, parser: ArgumentParser) -> None:
        add_round(parser)
        add_text(
            parser,
            "--conclusion",
            "TEXT",
            "What was learned, in three words or more.",
            required=True,
        )
        add_text(parser, "--promote", "RUN", "Make it the baseline, for the conclusion's reason.")
        add_allowances(parser)
        add_by(parser)

    def edit(self, project: Project, change: Change, options: Options) -> Done:
        return close_round(
            project,
            change,
            conclusion=options["conclusion"],
            run=options["promote"],
            allowed=options["allowed"],
            goal_id=options["goal"],
            round_id=options["round"],
            by=options["by"],
        )
