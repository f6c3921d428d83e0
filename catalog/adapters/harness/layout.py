"""Where things lie under `data/`."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

_MAX_NAME_BYTES = 200  # most file systems take 255, and endings are added


@dataclass(frozen=True)
class Layout:
    root: Path
    data: Path
    goals: Path
    runs: Path

    @classmethod
    def of(cls, root: Path) -> Self:
        data = root / (os.environ.get("EVAL_DATA_DIR") or "data")
        goals, runs = os.environ.get("EVAL_GOALS_DIR"), os.environ.get("EVAL_RUNS_DIR")
        return cls(
            root,
            data,
            root / goals if goals else data / "goals",
            root / runs if runs else data / "runs",
        )


def folder_of_label(*words: str) -> str:
    """The first part of a scored arm's id, from its score's label and its run's purpose."""
    label = ", ".join(word for word in words if word)
    return re.sub(r"[^a-z0-9]+", "-", label.lower()).strip("-") or "runs"


def file_name(name: str) -> str:
    """An id as one file's name: itself where it can be, else a likeness of it and its hash."""
    data = name.encode(errors="backslashreplace")
    if len(data) <= _MAX_NAME_BYTES and re.fullmatch(r"[^./\\\x00-\x1f][^/\\\x00-\x1f]*", name):
        return name
    likeness = re.sub(r"[^\w-]+", "_", name)[:40]
    return f"{likeness}~{hashlib.sha256(data).hexdigest()[:16]}"


def text_names(item_id: str) -> list[str]:
    """Where an item's answer or output may lie. Other tools let a slash in an id make a folder."""
    return [f"{name}.txt" for name in dict.fromkeys((file_name(item_id), item_id))]
