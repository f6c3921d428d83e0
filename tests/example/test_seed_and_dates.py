import os
import re
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from catalog.example import write_example
from tests.example.files import TODAY, contents, load, load_all, runs


def measurements(data):
    return sorted(text for name, text in contents(data).items() if "predictions" in name)


def test_another_process_writes_the_same_bytes_without_django(story, tmp_path):
    script = (
        "import datetime, pathlib, sys; from catalog.example import write_example;"
        f"write_example(pathlib.Path(sys.argv[1]), today={TODAY!r});"
        "assert 'django' not in sys.modules"
    )
    subprocess.run(
        [sys.executable, "-c", script, tmp_path],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "12345"},
        check=True,
    )
    assert contents(tmp_path) == contents(story.parent)


def test_scores_do_not_depend_on_the_day(story, tmp_path):
    write_example(tmp_path, today=date(2028, 2, 29))
    assert measurements(tmp_path / "data") == measurements(story)


def test_another_seed_gives_other_scores(story, tmp_path):
    write_example(tmp_path, today=TODAY, seed=2)
    assert not set(measurements(tmp_path / "data")) & set(measurements(story))


def test_every_time_is_in_the_hundred_days_up_to_half_past_midnight(any_project):
    text = b" ".join(contents(any_project).values()).decode()
    times = re.findall(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", text)
    assert "2026-09-25" <= min(times) < max(times) <= "2027-01-03T00:30:00"


def test_each_period_and_the_one_before_it_has_a_measured_run(story):
    ages = {
        (TODAY - date.fromisoformat(run["created_at"][:10])).days
        for run in runs(story).values()
        if "derived" not in run
    }
    for first, last in [(0, 0), (1, 6), (7, 13), (14, 27), (30, 59), (60, 89), (90, 100)]:
        assert ages & set(range(first, last + 1)), (first, last)


def test_nothing_is_used_before_it_exists(story):
    for run in runs(story).values():
        reference = story / "references" / run["fingerprint"]["data"]["reference_id"]
        made = load(story / f"datasets/{run['dataset_id']}.json")["created_at"]
        assert made <= load(reference / "manifest.json")["created_at"] <= run["created_at"]
        if "round" in run:
            round_ = load(story / f"rounds/{run['goal']}/{run['round']}.yaml")
            assert round_["opened_at"] < run["created_at"] < round_.get("closed_at", "9999")
    for baseline in load_all(story, "baselines/*").values():
        run = load(story / "runs" / baseline["promoted_from"] / "metrics.json")
        assert run["created_at"] < baseline["promoted_at"]


def test_items_sets_the_size_of_the_deciding_datasets(smallest_story):
    for name in ("ticket_summaries", "email_intents_v2", "chat_intents", "alert_triage"):
        assert len(load(smallest_story / f"datasets/{name}.json")["items"]) == 20


@pytest.mark.parametrize("items", [-1, 0, 19, 5001])
def test_a_size_out_of_range_is_refused_before_anything_is_written(tmp_path, items):
    with pytest.raises(ValueError, match="20 to 5000 items"):
        write_example(tmp_path, today=TODAY, items=items)
    assert not any(tmp_path.iterdir())
