"""Label sets, and the references that arms are scored against."""

from dataclasses import dataclass
from typing import Any

from catalog.example.datasets import Dataset
from catalog.example.writer import Record, Writer, listing_sha256

CAVEATS = {
    "gold": "GOLD: the answers a decision rests on. Made up, like the items they belong to.",
    "silver": "SILVER: written by a model, mistakes included. It can rank arms, but a high "
    "score means agreeing with that model, which is not the same as being right.",
}


@dataclass(frozen=True)
class LabelSet:
    dataset: Dataset
    name: str
    labels: dict[str, str]
    source: Record


@dataclass(frozen=True)
class Reference:
    tier: str
    dataset: Dataset
    answers: dict[str, str]
    sha256: str

    @property
    def reference_id(self) -> str:
        return f"{self.tier}/{self.dataset.dataset_id}"


def write_labels(out: Writer, labels: LabelSet, *, at: str, note: str) -> None:
    folder = f"data/labels/{labels.dataset.dataset_id}/{labels.name}"
    items = {
        item.item_id: {
            "sha256": out.text(f"{folder}/{item.item_id}.txt", labels.labels[item.item_id]),
            "item_sha256": item.sha256,
        }
        for item in labels.dataset.items
        if item.item_id in labels.labels
    }
    out.json(
        f"{folder}/labels.json",
        {
            "dataset_id": labels.dataset.dataset_id,
            "set": labels.name,
            "created_at": at,
            "n_items": len(items),
            "source": labels.source,
            "guideline": None,
            "note": note,
            "items": items,
        },
    )


def write_gold(out: Writer, dataset: Dataset, *, at: str) -> Reference:
    """Gold that came with its dataset, and so was promoted from no label set."""
    source = "Generated with the items by `evh example`."
    return _write_reference(out, "gold", dataset, dataset.answers, created_at=at, source=source)


def promote_labels(
    out: Writer, labels: LabelSet, tier: str, *, at: str, reason: str, **details: Any
) -> Reference:
    origin = {
        "dataset_id": labels.dataset.dataset_id,
        "labels": labels.name,
        "source": labels.source,
    }
    return _write_reference(
        out,
        tier,
        labels.dataset,
        labels.labels,
        created_at=at,
        promoted_from=origin,
        promoted_by="evh example",
        reason=reason,
        **details,
    )


def _write_reference(
    out: Writer, tier: str, dataset: Dataset, answers: dict[str, str], **details: Any
) -> Reference:
    folder = f"data/references/{tier}/{dataset.dataset_id}"
    hashes = {
        item_id: out.text(f"{folder}/{item_id}.txt", answer) for item_id, answer in answers.items()
    }
    head = {"dataset_id": dataset.dataset_id, "tier": tier, "n_items": len(hashes)}
    out.json(
        f"{folder}/manifest.json",
        head | {"caveat": CAVEATS[tier], **details, "items_sha256": hashes},
    )
    return Reference(tier, dataset, answers, listing_sha256(hashes))
