"""The example project: a support team chooses models for summaries, routing and triage."""

from datetime import date
from importlib.resources import files
from pathlib import Path

from catalog.example.story.routing import write_routing
from catalog.example.story.summaries import write_summaries
from catalog.example.story.triage import write_triage
from catalog.example.writer import DEFAULT_SEED, NOTICE, Writer

MIN_ITEMS, MAX_ITEMS = 20, 5000
PUBLIC_LABELS = ["chat_intents", "email_intents_v1", "email_intents_v2"]


def write_example(
    root: Path, *, today: date, seed: int = DEFAULT_SEED, items: int | None = None
) -> None:
    """Write the project under `root`. `items` sets the size of each dataset that decides a goal."""
    if items is not None and not MIN_ITEMS <= items <= MAX_ITEMS:
        raise ValueError(
            f"The example takes {MIN_ITEMS} to {MAX_ITEMS} items a dataset, not {items}."
        )
    out = Writer(root, today, seed)
    write_summaries(out, tickets=items or 60)
    write_routing(out, emails=items or 140, chats=items or 100)
    write_triage(out, alerts=items or 96)
    catalog = {"name": "Example project", "notice": NOTICE, "public_labels": PUBLIC_LABELS}
    out.yaml("config.yaml", {"catalog": catalog})
    out.text("README.md", (files(__name__) / "project_readme.md").read_text(encoding="utf-8"))
