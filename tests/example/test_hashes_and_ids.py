import json

from tests.example.files import digest, load, load_all, outputs, runs


def item_hashes(data, dataset_id):
    items = load(data / f"datasets/{dataset_id}.json")["items"]
    return {item["item_id"]: item["source_sha256"] for item in items}


def listing(hashes):
    return digest("".join(key + hashes[key] for key in sorted(hashes)))


def file_hashes(folder, pattern="*.txt"):
    return {path.stem: digest(path.read_bytes()) for path in folder.glob(pattern)}


def test_items_have_their_hashes_and_no_two_are_alike(any_story):
    for path in load_all(any_story, "datasets/*"):
        hashes = item_hashes(any_story, path.stem)
        assert hashes == file_hashes(any_story / "materialized" / path.stem, "*")
        assert len(set(hashes.values())) == len(hashes)


def test_fields_are_those_of_the_field_set(any_project):
    for dataset in load_all(any_project, "datasets/*").values():
        fields = load(any_project / f"fields/{dataset['fieldset']}.yaml")["fields"]
        choices = [field for field in fields if field["type"] == "choice"]
        for item in dataset["items"]:
            assert set(item["fields"]) == {field["name"] for field in fields}
            assert all(item["fields"][field["name"]] in field["values"] for field in choices)


def test_references_and_labels_have_their_hashes(any_story):
    for path, labels in load_all(any_story, "labels/*/*/labels.json").items():
        items = item_hashes(any_story, labels["dataset_id"])
        assert labels["items"] == {
            key: {"sha256": value, "item_sha256": items[key]}
            for key, value in file_hashes(path.parent).items()
        }
    for path, manifest in load_all(any_story, "references/*/*/manifest.json").items():
        assert manifest["items_sha256"] == file_hashes(path.parent)
        if origin := manifest.get("promoted_from"):
            labels = any_story / "labels" / origin["dataset_id"] / origin["labels"]
            assert manifest["items_sha256"] == file_hashes(labels)


def test_fingerprints_hash_their_blocks_items_and_reference(any_project):
    for run in runs(any_project).values():
        fingerprint, data = run["fingerprint"], run["fingerprint"]["data"]
        for block in ("data", "deployment", "settings"):
            expected = digest(json.dumps(fingerprint[block], sort_keys=True))
            assert fingerprint[f"{block}_sha256"] == expected
        assert data["items_sha256"] == listing(item_hashes(any_project, run["dataset_id"]))
        manifest = load(any_project / "references" / data["reference_id"] / "manifest.json")
        assert data["references_sha256"] == listing(manifest["items_sha256"])
        assert (fingerprint["hash"] is None) == ("derived" in run)


def test_outputs_have_their_hashes(any_project):
    for lines in load_all(any_project, "runs*/*/outputs.jsonl").values():
        assert all(line["sha256"] == digest(line["text"]) for line in lines)


def test_only_the_runs_that_were_rescored_name_an_older_scorer(story):
    outdated, rescored = set(), set()
    for folder, run in runs(story).items():
        adapter = run["fingerprint"]["instrument"]["adapter"]
        if run.get("derived", {}).get("kind") == "rescore":
            rescored.add(story / run["derived"]["from_dir"])
        scorer = story.parent / adapter["id"]
        if "runs-judged" not in folder.parts and adapter["sha256"] != digest(scorer.read_bytes()):
            outdated.add(folder)
    assert outdated == rescored
    assert len(rescored) == 2


def test_the_recorded_arm_repeats_its_capture(any_story):
    for path, capture in load_all(any_story, "captures/*/capture.json").items():
        recorded = {record["id"]: record["body_sha256"] for record in capture["records"]}
        assert recorded == file_hashes(path.parent / "records", "*.json")
    ((path, run),) = load_all(any_story, "runs/production_*/metrics.json").items()
    folder = any_story / "captures" / run["params"]["capture"]
    decisions = {body["id"]: body["decision"] for body in load_all(folder, "records/*").values()}
    assert {key: json.loads(text) for key, text in outputs(path.parent).items()} == decisions
    made_from = load(any_story / "datasets/alert_triage.json")["made_from"]
    assert made_from["capture_sha256"] == digest((folder / "capture.json").read_bytes())


def test_profiles_are_fresh_and_hold_no_text(any_story):
    for profile in load_all(any_story, "profiles/*").values():
        hashes = item_hashes(any_story, profile["dataset_id"])
        assert profile["items_sha256"] == listing(hashes)
        assert sum(count for *_, count in profile["items"]["words"]["histogram"]) == len(hashes)
        assert not any("text" in row for row in profile["rows"])


def test_the_second_version_is_the_first_plus_the_used_picks(any_story):
    last = {pick["item"]: pick["action"] for pick in load(any_story / "picks.jsonl")}
    assert set(last.values()) == {"pick", "drop", "used"}
    chats = item_hashes(any_story, "chat_intents")
    used = {key: chats[key] for key, action in last.items() if action == "used"}
    first = item_hashes(any_story, "email_intents_v1")
    assert item_hashes(any_story, "email_intents_v2") == first | used
    lineage = load(any_story / "datasets/email_intents_v2.json")["derived_from"]
    assert lineage["added"] == sorted(used)


def test_baselines_copy_a_run_whose_id_is_its_own(any_project):
    measured = [run for run in runs(any_project).values() if "derived" not in run]
    by_id = {run["run_id"]: run for run in measured}
    assert len(by_id) == len(measured)
    for baseline in load_all(any_project, "baselines/*").values():
        run = by_id[baseline["promoted_from"]]
        assert (baseline["dataset_id"], baseline["scores"]) == (run["dataset_id"], run["scores"])
        assert baseline["fingerprint_hash"] == run["fingerprint"]["hash"]


def test_goals_and_rounds_name_things_that_exist(story):
    for goal in load_all(story, "goals/*").values():
        paths = [f"data/datasets/{entry['dataset_id']}.json" for entry in goal["datasets"]]
        paths += [f"data/references/{entry['reference_id']}" for entry in goal["references"]]
        paths += [link["url"] for link in goal.get("links", [])]
        assert all((story.parent / path).exists() for path in paths)
    for round_ in load_all(story, "rounds/*/*").values():
        known = {None}
        for run in runs(story).values():
            if (run["dataset_id"], run["goal"]) == (round_["dataset_id"], round_["goal"]):
                known |= {run["run_id"], run["config_id"]}
        named = {round_["baseline"], round_.get("conclusion", {}).get("promoted_run")}
        named |= {*round_.get("carried", []), *(r["config_id"] for r in round_.get("retired", []))}
        assert named <= known
