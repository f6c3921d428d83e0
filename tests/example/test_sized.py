import shutil

import pytest

from catalog.example import add_sized_run, write_sized
from catalog.example.sized_rows import BLOCK
from tests.example.files import TODAY, contents, digest, load, outputs, runs


def test_the_same_arguments_write_the_same_bytes(sized, tmp_path):
    write_sized(tmp_path, today=TODAY, datasets=2, arms=3, items=50)
    assert contents(tmp_path) == contents(sized.parent)


def test_every_config_runs_on_every_dataset(sized):
    arms = sorted((run["dataset_id"], run["config_id"]) for run in runs(sized).values())
    assert arms == [(f"set_00{d}", f"arm_00{a}") for d in (1, 2) for a in (1, 2, 3)]


def test_rows_are_complete_and_correct_across_blocks(tmp_path):
    write_sized(tmp_path, today=TODAY, datasets=1, arms=1, items=BLOCK + 1)
    (folder,) = runs(tmp_path / "data")
    gold = load(tmp_path / "data/references/gold/set_001/manifest.json")["items_sha256"]
    rows = load(folder / "predictions.jsonl")
    assert [(row["item_id"], row["correct"]) for row in rows] == [
        (key, digest(text) == gold[key]) for key, text in outputs(folder).items()
    ]
    assert len(rows) == BLOCK + 1
    assert 340 < (folder / "predictions.jsonl").stat().st_size / len(rows) < 420


@pytest.mark.parametrize("arm", [1, 4])
def test_each_added_run_is_new_and_changes_nothing_else(sized, tmp_path, arm):
    shutil.copytree(sized, tmp_path / "data")
    for _ in range(2):
        add_sized_run(tmp_path, today=TODAY, dataset=2, arm=arm, items=50, seed=9)
    assert contents(sized).items() <= contents(tmp_path / "data").items()
    on_dataset = [run for run in runs(tmp_path / "data").values() if run["dataset_id"] == "set_002"]
    assert len({str(run["scores"]) for run in on_dataset}) == 5
    assert len({run["fingerprint"]["data_sha256"] for run in on_dataset}) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dataset": 3}, "no dataset set_003"),
        ({"items": 51}, "has 50 items, not 51"),
        ({"arm": 0}, "arm must be 1 or more"),
    ],
)
def test_a_run_that_does_not_fit_the_project_is_refused(sized, change, message):
    with pytest.raises(ValueError, match=message):
        add_sized_run(sized.parent, today=TODAY, **{"dataset": 1, "arm": 1, "items": 50} | change)
