"""Where a project is, and what its `config.yaml` says."""

import os
from pathlib import Path

from msgspec import Struct

from catalog.adapters.files import Files
from catalog.adapters.parsing import Damage, to_schema
from catalog.errors import Refusal
from catalog.records.arms import MetricKind, MetricSpec
from harness_stats import Direction


class CatalogSettings(Struct, frozen=True):
    adapter: str = ""
    name: str = ""
    notice: str = ""  # shown on every page
    public_fields: tuple[str, ...] = ()
    public_labels: tuple[str, ...] = ()  # datasets whose label values may reach a page


class MetricSettings(Struct, frozen=True, forbid_unknown_fields=True):
    direction: Direction | None = None
    kind: MetricKind | None = None
    description: str = ""
    details: str = ""

    def spec(self) -> MetricSpec:
        return MetricSpec(
            direction=self.direction, kind=self.kind, summary=self.description, details=self.details
        )


class Settings(Struct, frozen=True):
    catalog: CatalogSettings = CatalogSettings()
    metrics: dict[str, MetricSettings] = {}
    columns: dict[str, str | list[str]] = {}  # the columns of a plain table, by role
    store: str = ""


def locate(asked: str | None) -> Path:
    """`--project`, else `EVAL_HOME`, else the nearest folder upward with `data/`, else here."""
    named = asked or os.environ.get("EVAL_HOME")
    if named:
        path = Path(os.path.expanduser(named))  # noqa: PTH111  Path's own raises on `~nobody`
        if not os.path.exists(path):  # noqa: PTH110  Path's own raises on too long a name
            raise Refusal(
                f"There is nothing at {named}. Give --project the folder that holds your "
                "results, or try `evh example DIR` for a made-up project."
            )
        return path.resolve()
    here = Path.cwd().resolve()
    return next((folder for folder in (here, *here.parents) if (folder / "data").is_dir()), here)


def root_of(location: Path) -> Path:
    """The project's folder, where `location` may be a single result file."""
    return location if location.is_dir() else location.parent


def read_settings(root: Path) -> Settings:
    """Unlike other files, a broken `config.yaml` refuses: it can change what every number means."""
    path = root / "config.yaml"
    if not path.exists():
        return Settings()
    files = Files(root)
    try:
        settings = to_schema(files.yaml(path) or {}, Settings)
    except Damage as damage:
        raise Refusal(files.note(path, damage).message(local=True)) from None
    return settings
