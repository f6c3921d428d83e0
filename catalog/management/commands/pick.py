from argparse import ArgumentParser

from catalog.editing.arguments import tags
from catalog.editing.change import Change, Done
from catalog.editing.picks import drop, pick
from catalog.errors import Refusal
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
    help = "Queue items of one dataset for the next version of another."

    def add_options(self, parser: ArgumentParser) -> None:
        add_dataset(parser)
        add_many(parser, "--item", "ID", "An item.", required=True)
        add_many(parser, "--for", "DATASET", "The dataset that it should join (default: any).")
        add_many(parser, "--tag", "KEY=VALUE", "A tag to find it by.")
        add_text(parser, "--note", "TEXT", "Why it is picked. Pages may show it.")
        add_by(parser)
        parser.add_argument("--drop", action="store_true", help="Take it out of the queue.")

    def edit(self, project: Project, change: Change, options: Options) -> Done:
        which = {name: options[name] for name in ("dataset_id", "note", "by")}
        which["item_ids"] = options["item"]
        if not options["drop"]:
            return pick(project, change, targets=options["for"], tags=tags(options["tag"]), **which)
        if options["for"] or options["tag"]:
            raise Refusal("--drop takes a pick out for every dataset. Leave out --for and --tag.")
        return drop(project, change, **which)
