"""The notes that a result carries: those of the files that it depends on."""

from collections.abc import Iterable

from catalog.errors import listed
from catalog.figures.catalog import Catalog


def arm_notes(catalog: Catalog, dataset_id: str, arm_ids: Iterable[str] | None = None) -> list[str]:
    """Each under its arm's label. A note that several arms share is said once."""
    arms, measures = catalog.outline(dataset_id).arms, catalog.measures(dataset_id).arms
    owners: dict[str, list[str]] = {}
    for arm_id in arms if arm_ids is None else arm_ids:
        for note in (*arms[arm_id].notes, *measures[arm_id].notes):
            owners.setdefault(note, []).append(arms[arm_id].label)
    return [f"{listed(labels, 3)}: {note}" for note, labels in owners.items()]


def dataset_notes(catalog: Catalog, dataset_id: str) -> tuple[str, ...]:
    """With the project's own: a file too broken to name its dataset may belong to this one."""
    notes = (
        *catalog.outline(dataset_id).notes,
        *arm_notes(catalog, dataset_id),
        *catalog.project.notes,
    )
    return tuple(dict.fromkeys(notes))


def listing_notes(catalog: Catalog) -> tuple[str, ...]:
    """All that is known to be wrong before any score is read."""
    notes = list(catalog.project.notes)
    for outline in catalog.outlines.values():
        notes += outline.notes
        notes += (f"{arm.label}: {note}" for arm in outline.arms.values() for note in arm.notes)
    return tuple(dict.fromkeys(notes))


def all_notes(catalog: Catalog, dataset_ids: Iterable[str]) -> tuple[str, ...]:
    notes = (note for dataset_id in dataset_ids for note in dataset_notes(catalog, dataset_id))
    return tuple(dict.fromkeys((*notes, *catalog.project.notes)))
