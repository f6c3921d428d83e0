"""The three files of a finished run, in the harness's flat layout."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from math import fsum
from pathlib import Path
from typing import Any, TextIO

from catalog.runner.trial import Trial

RECORD = "metrics.json"
_SUMMED = ("cost_usd", "tokens_in", "tokens_out")


def write_results(folder: Path, trials: Iterable[Trial], head: Mapping[str, Any]) -> dict[str, Any]:
    """The record is written last: a folder without one is an unfinished run to every reader."""
    columns: dict[str, list[float]] = defaultdict(list)
    failed, count = [], 0
    with whole(folder / "predictions.jsonl") as rows, whole(folder / "outputs.jsonl") as outputs:
        for trial in trials:
            count += 1
            row: dict[str, Any] = {"item_id": trial.item_id, **trial.scores}
            for name, value in trial.scores.items():
                columns[name] += [] if value is None else [value]
            if trial.failed:
                row["failed"] = 1.0
                failed.append({"item_id": trial.item_id, "error": trial.error})
            rows.write(_line(row | {"_meta": trial.meta} if trial.meta else row))
            if trial.output is not None:
                sha256 = hashlib.sha256(trial.output.encode(errors="backslashreplace")).hexdigest()
                outputs.write(
                    _line({"item_id": trial.item_id, "text": trial.output, "sha256": sha256})
                )
    means = {name: fsum(v / len(values) for v in values) for name, values in columns.items()}
    totals = {f"total_{name}": fsum(columns[name]) for name in _SUMMED if name in columns}
    record = {
        **head,
        "status": "review",  # last, so that no caller can say otherwise
        "n_items": count,
        "scores": {name: round(value, 10) for name, value in (means | totals).items()},
        "failed_items": failed,
    }
    write_json(folder / RECORD, record)
    return record


def write_json(path: Path, record: Mapping[str, Any]) -> None:
    with whole(path) as file:
        file.write(json.dumps(record, indent=2, ensure_ascii=False, default=str) + "\n")


@contextmanager
def whole(path: Path) -> Iterator[TextIO]:
    """A file that appears complete or not at all."""
    draft = path.with_name(f".{path.name}")
    with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _line(row: Mapping[str, Any]) -> str:
    return json.dumps(row, ensure_ascii=False) + "\n"
