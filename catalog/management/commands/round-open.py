from argparse import ArgumentParser

from catalog.editing.change import Change, Done
from catalog.editing.round_opening import open_round
from catalog.management.base import Options
from catalog.management.writing import (
    WriteCommand,
    add_by,
    add_many,
    add_text,
)
from catalog.project import Project


class Command(WriteCommand):
    help = "Open a goal's next round, noting the baseline that it starts from."

    def add_options(self, parser: ArgumentParser) -> None:
        add_text(parser, "--goal", "ID", "The goal.", required=True)
        parser.add_argument(
            "--dataset",
            "--dataset-id",
            metavar="ID",
            default="",
            help="Default: the goal's only one.",
        )
        add_text(parser, "--from", "rN", "The earlier round, whose best arm is the one to beat.")
        add_text(parser, "--hypothesis", "TEXT", "What this round should show.")
        add_many(parser, "--change", "TEXT", "What is different this time.")
        add_many(parser, "--keep", "A,B", "Configs to carry in, with the runs that they have.")
        add_many(parser, "--retire", "A,B", "Configs to drop. Needs --reason.")
        add_text(parser, "--reason", "TEXT", "Why they are dropped.")
        parser.add_argument("--budget-usd", type=float, metavar="N", help="Shown beside its spend.")
        add_by(parser)

    def edit(self, project: Project, change: Change, options: Options) -> Done:
        return open_round(
            project,
            change,
            goal_id=options["goal"],
            dataset_id=options["dataset"],
            earlier=options["from"],
            hypothesis=options["hypothesis"],
            changes=options["change"],
            keep=options["keep"],
            retire=options["retire"],
            reason=options["reason"],
            budget_usd=options["budget_usd"],
            by=options["by"],
        )
