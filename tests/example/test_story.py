"""What the example's README says to look for is really there."""

import json
from statistics import fmean

import numpy as np
import pytest
from scipy import stats

from tests.example.files import load, load_all, scores

SHARED_CONFIGS = ("quillon_large", "tarnwick_medium", "quillon_mini", "brindlemoor_8b")


def p_value(first, second):
    return stats.permutation_test(
        (np.subtract(first, second),),
        np.mean,
        permutation_type="samples",
        n_resamples=1999,
        random_state=0,
    ).pvalue


def criteria(story, goal):
    return load(story / f"goals/{goal}.yaml")["success_criteria"]


def assert_clearly_above(best, others):
    for other in others:
        assert fmean(best) > fmean(other)
        assert p_value(best, other) < 0.05 / len(others)


@pytest.mark.parametrize(
    ("metric", "under", "rivals"),
    [
        ("overlap_f1", "runs", (*SHARED_CONFIGS[1:], "first_sentences")),
        ("judge_strict", "runs-judged/*", SHARED_CONFIGS[1:3]),
        ("judge_lenient", "runs-judged/*", SHARED_CONFIGS[1:3]),
    ],
)
def test_summaries_have_a_clear_winner(story, metric, under, rivals):
    best, *others = (
        scores(story, "ticket_summaries", config, metric, under)
        for config in ("quillon_large", *rivals)
    )
    assert_clearly_above(best, others)


def test_the_silver_author_scores_one(story):
    author = load(story / "references/silver/incident_summaries/manifest.json")["authored_by"]
    assert set(scores(story, "incident_summaries", author, "overlap_f1")) == {1.0}


def test_chats_are_a_tie_between_arms_that_differ_on_enough_items(story):
    large, medium, *others = (scores(story, "chat_intents", c, "correct") for c in SHARED_CONFIGS)
    assert p_value(large, medium) > 0.5
    assert np.count_nonzero(np.subtract(large, medium)) >= 10
    assert_clearly_above(medium, others)


def test_on_emails_a_twentieth_of_the_price_buys_nearly_the_leader(story):
    large, medium, mini, local = (
        scores(story, "email_intents_v2", config, "correct") for config in SHARED_CONFIGS
    )
    margin = criteria(story, "route_emails")["axes"]["quality"]["margin"]
    assert 0 < fmean(large) - fmean(mini) < margin
    assert p_value(large, mini) > 0.2
    assert_clearly_above(large, [medium, local])
    assert_clearly_above(mini, [medium])
    dear, cheap = (
        fmean(scores(story, "email_intents_v2", config, "cost_usd"))
        for config in ("quillon_large", "quillon_mini")
    )
    assert dear / cheap == pytest.approx(20, rel=0.01)


def test_the_best_triage_arm_is_too_slow_and_the_next_beats_production(story):
    def triage(config, metric="triage_penalty"):
        return scores(story, "alert_triage", config, metric)

    rescored = [
        scores(story, "alert_triage", config, "triage_penalty", "runs-rescored/*/runs")
        for config in SHARED_CONFIGS[2:]
    ]
    rest = [*rescored, triage("tarnwick_medium"), triage("production")]
    assert fmean(triage("tarnwick_thinker")) < fmean(triage("quillon_large"))
    assert fmean(triage("quillon_large")) < min(map(fmean, rest))
    assert p_value(triage("quillon_large"), triage("production")) < 0.01
    slow, usable = (
        np.percentile(triage(config, "latency_ms"), 95)
        for config in ("tarnwick_thinker", "quillon_large")
    )
    assert usable < criteria(story, "triage_alerts")["axes"]["speed"]["limit"] < slow


def test_four_configs_rank_differently_across_five_datasets(story):
    metrics = dict.fromkeys(("ticket_summaries", "incident_summaries"), "overlap_f1")
    metrics |= dict.fromkeys(("email_intents_v2", "chat_intents", "alert_triage"), "correct")
    means = [
        [fmean(scores(story, dataset, config, metric)) for dataset, metric in metrics.items()]
        for config in SHARED_CONFIGS
    ]
    assert stats.friedmanchisquare(*means).pvalue < 0.05
    assert len(set(np.argmax(means, axis=0))) > 1


def test_label_sets_mostly_agree_and_some_accept_two_answers(story):
    truth, model, partial = (
        {path.stem: path.read_text() for path in folder.glob("*.txt")}
        for name in ("template_intent", "model_first_pass", "spot_check")
        for folder in [story / "labels/email_intents_v2" / name]
    )
    assert 0.8 < fmean(model[key] == truth[key] for key in truth) < 1
    assert len(partial) == len(truth) / 2
    several = {key: json.loads(text) for key, text in partial.items() if text != truth[key]}
    assert len(several) >= 5
    assert all(truth[key] in label["accept"] for key, label in several.items())


def test_the_project_and_its_person_labels_say_that_they_are_made_up(story):
    notice = load(story.parent / "config.yaml")["catalog"]["notice"]
    assert notice.startswith("Made-up example data.")
    assert notice in (story.parent / "README.md").read_text()
    sets = load_all(story, "labels/*/*/labels.json").values()
    (person,) = [labels for labels in sets if labels["source"]["kind"] == "person"]
    assert "no real person" in person["source"]["by"]
    assert "no real person" in person["note"]
