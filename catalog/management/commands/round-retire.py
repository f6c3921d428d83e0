from argparse import ArgumentParser

from catalog.editing.change import Change, Done
from catalog.editing.rounds import retire_arm
from catalog.management.base import Options
from catalog.management.writing import (
    WriteCommand,
    add_by,
    add_round,
    add_text,
)
from catalog.project import Project


class Command(WriteCommand):
    help = "Retire an arm from an open round. Its runs stay, and its goal no longer recommends it."

    def add_options(self, parser: ArgumentParser) -> None:
        add_round(parser)
        add_text(parser, "--arm", "ID", "A config in play, or an arm's full id.", required=True)
        add_text(parser, "--reason", "TEXT", "Why, in three words or more.", required=True)
        add_by(parser)

    def edit(self, project: Project, change: Change, options: Options) -> Done:
        return retire_arm(
            project,
            change,
            goal_id=options["goal"],
            round_id=options["round"],
            name=options["arm"],
            reason=options["reason"],
            by=options["by"],
        )
