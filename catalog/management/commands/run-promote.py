from argparse import ArgumentParser

from catalog.editing.arguments import sentence
from catalog.editing.baselines import promote
from catalog.editing.change import Change, Done
from catalog.management.base import Options
from catalog.management.writing import (
    WriteCommand,
    add_allowances,
    add_by,
    add_text,
)
from catalog.project import Project


class Command(WriteCommand):
    help = "Make a run its dataset's baseline. This runs no test: look at `evh inspect` first."

    def add_options(self, parser: ArgumentParser) -> None:
        add_text(
            parser, "--run", "ID", "A run, or an arm or config for its latest run.", required=True
        )
        add_text(parser, "--reason", "TEXT", "Why, in three words or more.", required=True)
        add_text(parser, "--dataset-id", "ID", "Where the name fits several datasets.")
        add_text(parser, "--goal", "ID", "The goal that it is for (default: the run's own).")
        add_text(parser, "--baseline-id", "NAME", "Default: <dataset>_baseline.")
        add_by(parser)
        add_allowances(parser)

    def edit(self, project: Project, change: Change, options: Options) -> Done:
        return promote(
            project,
            change,
            options["run"],
            reason=sentence(options["reason"], "--reason"),
            allowed=options["allowed"],
            dataset_id=options["dataset_id"],
            goal_id=options["goal"],
            baseline_id=options["baseline_id"],
            by=options["by"],
        )
