"""Choosing the adapters for a folder: the project's own, or the built-in ones."""

from pathlib import Path

from catalog.adapters.base import Adapter
from catalog.adapters.custom import load_adapter
from catalog.adapters.harness import HarnessAdapter
from catalog.config import Settings
from catalog.errors import Refusal


def discover(location: Path, settings: Settings, adapter: str = "") -> list[Adapter]:
    """The adapters for a folder or one result file. The first to name an id wins."""
    root = location if location.is_dir() else location.parent
    if named := adapter or settings.catalog.adapter:
        own = load_adapter(named, root)
        return [own] if isinstance(own, HarnessAdapter) else [own, HarnessAdapter(root, runs=False)]
    stores = (root / "project.sqlite", root / "data" / "project.sqlite")
    only_a_store = any(map(Path.exists, stores)) and not (root / "data" / "runs").is_dir()
    if settings.store == "sqlite" or only_a_store:
        raise Refusal(
            "This project keeps its data in the SQLite store (project.sqlite), which evh does not "
            "read. Export it to files under data/, or name an adapter of your own in config.yaml."
        )
    return [HarnessAdapter(root)]


def nothing_found(location: Path) -> Refusal:
    return Refusal(
        f"No results found in {location}.\n"
        "Looked for: data/runs*/, data/datasets/, data/goals/, and `catalog.adapter` in "
        "config.yaml.\n"
        "Give --project the folder that holds your results, or start with a made-up project: "
        "evh example DIR"
    )
