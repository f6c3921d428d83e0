"""Reads a written project with the standard library, apart from the code that wrote it."""

import hashlib
import json
from collections import defaultdict
from datetime import date
from statistics import fmean

import yaml

TODAY = date(2027, 1, 3)


def digest(content):
    return hashlib.sha256(content if isinstance(content, bytes) else content.encode()).hexdigest()


def load(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in text.splitlines()]
    return yaml.safe_load(text) if path.suffix == ".yaml" else json.loads(text)


def load_all(folder, pattern):
    found = {path: load(path) for path in sorted(folder.glob(pattern))}
    assert found, f"nothing matches {pattern}"
    return found


def contents(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in root.rglob("*")
        if path.is_file()
    }


def runs(data):
    return {path.parent: run for path, run in load_all(data, "runs*/**/metrics.json").items()}


def outputs(folder):
    if (folder / "outputs").is_dir():
        return {path.stem: path.read_text() for path in (folder / "outputs").iterdir()}
    return {line["item_id"]: line["text"] for line in load(folder / "outputs.jsonl")}


def scores(data, dataset, config, metric, under="runs"):
    """An arm's score on each item, averaged over its repeats."""
    values = defaultdict(list)
    for path, run in load_all(data, f"{under}/{config}_2*/metrics.json").items():
        if run["dataset_id"] == dataset:
            for row in load(path.parent / "predictions.jsonl"):
                if metric in row:
                    values[row["item_id"]].append(row[metric])
    return [fmean(values[item_id]) for item_id in sorted(values)]
