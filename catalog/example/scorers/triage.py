"""Scores what a system did with an alert, given as {"action": ..., "team": ...}."""

import json

MISSED_PAGE_COST = 5.0

PRIMARY_METRIC = "triage_penalty"
METRIC_KINDS = dict.fromkeys(("triage_penalty", "correct", "missed_page", "valid_json"), "quality")
METRIC_DIRECTIONS = {"triage_penalty": "lower", "missed_page": "lower"}
METRIC_DESCRIPTIONS = {
    "triage_penalty": {
        "summary": "Penalty points for one decision: 0 when right, most for a missed page.",
        "details": "A missed page costs 5 (3 before the re-score), a needless page 2, and any "
        "other mistake 1. An answer that is not JSON pages nobody.",
    },
    "correct": "1 when the answer is the reference's answer, else 0. Its mean is the accuracy.",
    "missed_page": "1 when nobody was paged. Scored only on the alerts that needed a page.",
    "valid_json": "1 when the answer is a JSON object, else 0.",
}


def score(
    output: str, reference: str | None, missed_page_cost: float = MISSED_PAGE_COST
) -> dict[str, float]:
    try:
        answer = json.loads(output)
    except ValueError:
        answer = None
    scores = {"valid_json": float(isinstance(answer, dict))}
    if reference is None:
        return scores
    wanted = json.loads(reference)
    paged = isinstance(answer, dict) and answer.get("action") == "page"
    penalty = float(answer != wanted)
    if wanted["action"] == "page":
        scores["missed_page"] = float(not paged)
        if not paged:
            penalty = missed_page_cost
    elif paged:
        penalty = 2.0
    return scores | {"correct": float(answer == wanted), "triage_penalty": penalty}
