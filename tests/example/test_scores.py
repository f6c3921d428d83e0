import json
import string
from statistics import fmean

import pytest

from tests.example.files import load, load_all, outputs, runs


def summary_scores(output, reference):
    spaces = str.maketrans(dict.fromkeys(string.punctuation, " "))
    said, wanted = (text.lower().translate(spaces).split() for text in (output, reference))
    shared = sum(min(said.count(word), wanted.count(word)) for word in set(said))
    precision, recall = shared / max(len(said), 1), shared / len(wanted)
    f1 = 2 * precision * recall / (precision + recall) if shared else 0
    return {"overlap_f1": f1, "overlap_recall": recall, "output_words": len(said)}


def triage_scores(output, reference, missed_page_cost):
    expected = {"valid_json": output.startswith("{")}
    if reference is None:
        return expected
    needed, paged = '"page"' in reference, '"page"' in output
    penalties = {(True, False): missed_page_cost, (False, True): 2}
    expected["triage_penalty"] = penalties.get((needed, paged), output != reference)
    expected["correct"] = output == reference
    return expected | ({"missed_page": not paged} if needed else {})


def test_every_score_follows_from_the_output_and_the_reference(any_story):
    rescored = {run["derived"]["from"] for run in runs(any_story).values() if "derived" in run}
    usage = {"item_id", "cost_usd", "latency_ms", "tokens_in", "tokens_out", "failed", "_meta"}
    for folder, run in runs(any_story).items():
        derived = run.get("derived", {})
        if derived.get("kind") == "judge":
            continue
        texts = outputs(any_story / derived["from_dir"] if derived else folder)
        references = any_story / "references" / run["fingerprint"]["data"]["reference_id"]
        for row in load(folder / "predictions.jsonl"):
            assert ("failed" in row) == (row["item_id"] not in texts)
            output, path = texts.get(row["item_id"], ""), references / f"{row['item_id']}.txt"
            reference = path.read_text() if path.exists() else None
            if run["format"] == "paragraph":
                expected = summary_scores(output, reference)
            elif run["format"] == "json":
                old_scorer = run["run_id"] in rescored and not derived
                expected = triage_scores(output, reference, 3 if old_scorer else 5)
            else:
                expected = {"correct": output == reference}
            recorded = {key: value for key, value in row.items() if key not in usage}
            assert recorded == pytest.approx({key: float(n) for key, n in expected.items()})


def test_judged_scores_are_the_ratings_in_the_verdicts(story):
    ((path, judging_set),) = load_all(story, "judging-sets/*").items()
    verdicts = story / "judge-verdicts/fact-check-v1" / path.stem
    for position, run_id in enumerate(judging_set["runs"]):
        for row in load(story / "runs-judged/fact-check-v1" / run_id / "predictions.jsonl"):
            replies = [
                load(verdicts / judge / f"{row['item_id']}.1.b0.json")["output"]
                for judge in ("strict", "lenient")
            ]
            ratings = [json.loads(reply)["ratings"][position] for reply in replies]
            assert [row["judge_strict"], row["judge_lenient"]] == ratings
            assert row["judge_score"] == fmean(ratings)


def test_recorded_means_and_totals_match_the_rows(any_project):
    for folder, run in runs(any_project).items():
        rows, expected = load(folder / "predictions.jsonl"), {}
        for metric in {key for row in rows for key in row} - {"item_id", "failed", "_meta"}:
            values = [row[metric] for row in rows if metric in row]
            expected[metric] = fmean(values)
            if metric in ("cost_usd", "tokens_in", "tokens_out"):
                expected[f"total_{metric}"] = sum(values)
        assert run["scores"] == pytest.approx(expected, abs=1e-6)
        assert run["n_items"] == len(rows)


def test_cost_follows_from_tokens_and_prices(any_project):
    for folder, run in runs(any_project).items():
        for row in load(folder / "predictions.jsonl"):
            cost = sum(
                row.get(f"tokens_{way}", 0) * run["params"].get(f"usd_per_mtok_{way}", 0)
                for way in ("in", "out")
            )
            assert row["cost_usd"] == pytest.approx(cost / 1e6, abs=1e-8)


def test_every_metric_is_described(story):
    for run in runs(story).values():
        metrics = {metric for metric in run["scores"] if not metric.startswith("total_")}
        assert metrics <= set(run["metric_descriptions"])
