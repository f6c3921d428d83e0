"""The example project, with marker strings wherever it holds something private."""

import json
import shutil

from tests.support.projects import lines, write, write_run

MARK = "zzleakzz"
OUTPUT, REFERENCE = f"{MARK}output", f"{MARK}reference"
SECRETS = {
    "api_key": MARK,
    "apiKey": MARK,
    "hf_token": MARK,
    "db_password": MARK,
    "client-secret": MARK,
    "api_key_env": MARK,
    "system_prompt": MARK,
    "anything": f"a sentence with {MARK} in it",
    "innocent": f"sk-{MARK}0123456789",
    "base_url": f"https://user:{MARK}@example.org",
    "weights": f"/home/{MARK}/models/m",
    "owner": f"{MARK}@example.org",
    "headers": {"Authorization": MARK},
    "examples": [MARK],
}


def rewrite(path, change):
    if path.suffix == ".jsonl":
        write(path, lines(change(json.loads(line)) for line in path.read_text().splitlines()))
    else:
        write(path, change(json.loads(path.read_text())))


def marked(example, root):
    """A copy with a marker in every private place. Outputs and references have their own."""
    data = shutil.copytree(example, root) / "data"
    write(data.parent / "config.yaml", "")  # no label is public
    for path in data.rglob("*.txt"):
        kind = path.relative_to(data).parts[0]
        write(path, REFERENCE if kind == "references" else OUTPUT if "runs" in kind else MARK)
    for path in data.glob("materialized/*/*"):
        write(path, MARK)
    for path in data.rglob("outputs.jsonl"):
        rewrite(path, lambda row: row | {"text": OUTPUT})
    for path in data.rglob("predictions.jsonl"):
        rewrite(
            path,
            lambda row: (
                row
                | {
                    "_meta": {"reply": MARK, "model": f"says {MARK}"},
                    "error": MARK,
                    "predicted": MARK,
                }
            ),
        )
        write(path, path.read_text() + f'{{"item_id": "x", "text": "{MARK}\n')
    for path in data.rglob("metrics.json"):

        def plant(record):
            record["params"] |= SECRETS
            record["fingerprint"]["settings"] = SECRETS | {"declared": SECRETS}
            return record | {"failed_items": [{"item_id": "x", "error": MARK}]}

        rewrite(path, plant)
    for path in (*data.glob("captures/*/records/*"), *data.glob("judge-verdicts/*/*/*/*")):
        rewrite(path, lambda record: record | {"output": MARK})
    for path in data.glob("fields/*"):
        write(path, path.read_text().replace("public: true", "public: false"))
    for path in data.glob("datasets/*"):
        rewrite(
            path,
            lambda d: (
                d
                | {"items": [i | {"fields": dict.fromkeys(i["fields"], MARK)} for i in d["items"]]}
            ),
        )
    for path in data.glob("profiles/*"):
        rewrite(
            path,
            lambda p: (
                p
                | {
                    "rows": [
                        row | {"text": MARK, "reference": {"gold/x": MARK}} for row in p["rows"]
                    ],
                    "references": [r | {"labels": {MARK: 1}} for r in p["references"]],
                }
            ),
        )
    write(data / "goals/broken.yaml", f"title: {MARK}: [")
    write_run(data.parent, "twice", [{"item_id": MARK, "score": 1}] * 2)
    return root
