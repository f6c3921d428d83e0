"""No item, output, reference, label, private field or credential reaches the static site."""

import json
import shutil
import subprocess

import pytest

from catalog.privacy import MASK, WITHHELD, safe_settings, scrub
from tests.support.programs import program
from tests.support.projects import lines, write, write_dataset, write_labels, write_run
from tests.support.sites import built

MARK = "zzleakzz"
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


def leaks(files):
    return [name for name, content in files.items() if MARK.encode() in content.lower()]


def rewrite(path, change):
    if path.suffix == ".jsonl":
        write(path, lines(change(json.loads(line)) for line in path.read_text().splitlines()))
    else:
        write(path, change(json.loads(path.read_text())))


def test_markers_planted_throughout_the_example_reach_no_file(example, tmp_path):
    data = shutil.copytree(example, tmp_path / "p") / "data"
    write(data.parent / "config.yaml", "")  # no label is public
    for path in data.rglob("*.txt"):
        write(path, MARK)
    for path in data.glob("materialized/*/*"):
        write(path, MARK)
    for path in data.rglob("outputs.jsonl"):
        rewrite(path, lambda row: row | {"text": MARK})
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
    files = built(data.parent, tmp_path / "out")
    assert len(files) > 80
    assert leaks(files) == []


def with_values(root, **dataset):
    fields = [{"name": "topic", "type": "choice", "values": ["fieldvalue"], "public": True}]
    items = write_dataset(
        root, ["itemtext"], fields=fields, values=[{"topic": "fieldvalue"}], **dataset
    )
    for name in ("one", "two"):
        write_labels(root, name, ["labelvalue"], items)
    row = {"item_id": "i000", "text": "itemtext", "source_url": "https://example.org/itemlink"}
    write(root / "data/profiles/d.json", {"rows": [row]})
    write(root / "config.yaml", {"catalog": {"public_labels": ["d"]}})


def commit(root):
    git = [program("git"), "-C", root, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Add the items"]):
        subprocess.run([*git, *words], check=True)


def shown(root, out):
    everything = b"".join(built(root, out).values())
    return {
        word
        for word in ("itemtext", "edited", "fieldvalue", "labelvalue", "itemlink")
        if word.encode() in everything
    }


def test_item_text_appears_only_while_git_holds_every_item(tmp_path):
    root, public = tmp_path / "p", {"fieldvalue", "labelvalue", "itemlink"}
    with_values(root)
    assert shown(root, tmp_path / "out") == public
    commit(root)
    assert shown(root, tmp_path / "out") == public | {"itemtext"}
    write(root / "data/materialized/d/i000.txt", "edited")
    assert shown(root, tmp_path / "out") == public


@pytest.mark.parametrize("how", ["declared", "unreadable"])
def test_a_hidden_dataset_shows_no_text_label_or_link_even_if_committed(tmp_path, how):
    with_values(tmp_path / "p", text="hidden")
    if how == "unreadable":
        write(tmp_path / "p/data/datasets/d.json", "{")
    commit(tmp_path / "p")
    assert shown(tmp_path / "p", tmp_path / "out") == set()


def test_ordinary_settings_are_shown():
    settings = {
        "model": "org/model-1.5:8b",
        "max_tokens": 512,
        "temperature": 0.2,
        "stream": False,
        "prompt_sha256": "ab" * 32,
        "prompt_version": "v3",
    }
    assert safe_settings(settings) == {k: str(v).lower()[:16] for k, v in settings.items()} | {
        "prompt_sha256": "ab" * 6
    }
    assert safe_settings({"token": 1234, "prompt": "hi"}) == {"token": MASK, "prompt": WITHHELD}


def test_free_text_loses_addresses_keys_and_home_folders():
    text = r"ask a.b@example.org, C:\Users\someone\x, /Users/someone/y, Bearer abcdefghijklmnop"
    assert scrub(text) == rf"ask (address), ~\x, ~/y, {MASK}"
    assert scrub("scores/abc@gold.set_one/metrics.json") == "scores/abc@gold.set_one/metrics.json"
