"""Where things lie under `data/`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self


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
