"""Small projects in the harness's flat layout, written by hand."""

import hashlib
import json
from datetime import date

import yaml

TODAY = date(2026, 3, 31)


def write(path, content):
    """Text or bytes as they are; anything else as YAML or JSON, by the file's ending."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = yaml.safe_dump(content) if path.suffix == ".yaml" else json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def item_ids(count):
    return [f"i{number:03d}" for number in range(count)]


def write_run(
    root,
    config,
    scores,
    *,
    dataset="d",
    at="2026-03-01T10:00:00Z",
    folder="runs",
    name=None,
    reference="gold/d",
    outputs=None,
    each=None,
    conditions=None,
    recorded=None,
    **record,
):
    """`scores` is a list of values of `score`, or of whole rows. `each` is added to every row."""
    rows = [
        {
            "item_id": item_id,
            **(each or {}),
            **(score if isinstance(score, dict) else {"score": score}),
        }
        for item_id, score in zip(item_ids(len(scores)), scores, strict=True)
    ]
    name = name or f"{config}_{at.replace('-', '').replace(':', '')}"
    path = root / "data" / folder / name
    record = {
        "run_id": name,
        "dataset_id": dataset,
        "config_id": config,
        "created_at": at,
        "n_items": len(rows),
        "scores": recorded or {},
        "primary_metric": "score",
        "build": {"ref": "abc1234", "dirty": False},
        "fingerprint": {"version": 5, "data": {"reference_id": reference}, **(conditions or {})},
        **record,
    }
    write(path / "metrics.json", record)
    write(path / "predictions.jsonl", lines(rows))
    if outputs is not None:
        pairs = zip(rows, outputs, strict=True)
        write(path / "outputs.jsonl", lines({"item_id": r["item_id"], "text": t} for r, t in pairs))
    return path


def write_dataset(root, texts, *, dataset="d", fields=None, values=None, **record):
    """`fields` declares a field set; `values` gives each item's values."""
    items = []
    for number, (item_id, text) in enumerate(zip(item_ids(len(texts)), texts, strict=True)):
        write(root / "data" / "materialized" / dataset / f"{item_id}.txt", text)
        sha = hashlib.sha256(text.encode()).hexdigest()
        items.append({"item_id": item_id, "source_path": f"{item_id}.txt", "source_sha256": sha})
        if values:
            items[-1]["fields"] = values[number]
    if fields:
        write(
            root / "data" / "fields" / f"{dataset}.yaml", {"fieldset_id": dataset, "fields": fields}
        )
        record["fieldset"] = dataset
    record = {
        "dataset_id": dataset,
        "version": "1.0",
        "created_at": "2026-02-01T00:00:00Z",
        **record,
    }
    write(root / "data" / "datasets" / f"{dataset}.json", record | {"items": items})
    return items


def write_answers(folder, answers):
    """One file for each answer that is not None. Gives their hashes by item."""
    pairs = zip(item_ids(len(answers)), answers, strict=True)
    given = {item_id: answer for item_id, answer in pairs if answer is not None}
    for item_id, answer in given.items():
        write(folder / f"{item_id}.txt", answer)
    return {item_id: hashlib.sha256(text.encode()).hexdigest() for item_id, text in given.items()}


def write_reference(root, answers, *, reference="gold/d", dataset="d", **manifest):
    folder = root / "data" / "references" / reference
    hashes = write_answers(folder, answers)
    tier = reference.partition("/")[0]
    manifest = {
        "dataset_id": dataset,
        "tier": tier,
        "n_items": len(hashes),
        "caveat": "",
        **manifest,
    }
    write(folder / "manifest.json", manifest | {"items_sha256": hashes})


def write_labels(root, name, answers, items, *, dataset="d", source=None):
    """`items` is what `write_dataset` gave."""
    folder = root / "data" / "labels" / dataset / name
    content = {item["item_id"]: item["source_sha256"] for item in items}
    hashes = write_answers(folder, answers)
    record = {
        "dataset_id": dataset,
        "set": name,
        "created_at": "2026-02-02T00:00:00Z",
        "n_items": len(hashes),
        "items": {i: {"sha256": sha, "item_sha256": content[i]} for i, sha in hashes.items()},
        "source": source or {"kind": "rule"},
    }
    write(folder / "labels.json", record)


def write_goal(
    root, *, goal="g", datasets=("d",), direction="higher", measure="score", top=None, **criteria
):
    record = {
        "goal_id": goal,
        "title": f"Goal {goal}",
        "statement": "A made-up goal.",
        "decision": "Which arm to keep.",
        "datasets": [
            entry if isinstance(entry, dict) else {"dataset_id": entry} for entry in datasets
        ],
        "success_criteria": {"primary": {"measure": measure, "direction": direction}, **criteria},
    }
    return write(root / "data" / "goals" / f"{goal}.yaml", record | (top or {}))


def write_round(root, round_id="r1", *, goal="g", dataset="d", status="open", **record):
    record = {"round_id": round_id, "goal": goal, "dataset_id": dataset, "status": status, **record}
    record.setdefault("opened_at", "2026-02-20T00:00:00Z")
    write(root / "data" / "rounds" / goal / f"{round_id}.yaml", record)


def promote(root, run, *, dataset="d", at="2026-03-02T00:00:00Z"):
    record = {
        "dataset_id": dataset,
        "promoted_from": run.name,
        "promoted_at": at,
        "reason": "the one to beat",
    }
    write(root / "data" / "baselines" / f"{dataset}_baseline.json", record)
