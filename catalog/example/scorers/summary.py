"""Scores a summary by the words that it shares with the reference summary."""

import re
from collections import Counter

PRIMARY_METRIC = "overlap_f1"
METRIC_KINDS = {"overlap_f1": "quality", "overlap_recall": "quality", "output_words": "descriptive"}
METRIC_DIRECTIONS = {"overlap_f1": "higher", "overlap_recall": "higher"}
METRIC_DESCRIPTIONS = {
    "overlap_f1": {
        "summary": "Words shared with the reference summary, from 0 (none) to 1 (the same words).",
        "details": "Twice the shared words, over the words of both texts. Case, punctuation and "
        "order are ignored, so a true paraphrase loses points and a wrong number costs one word.",
    },
    "overlap_recall": "The share of the reference's words that the summary has.",
    "output_words": "Words in the summary. Neither more nor fewer is better.",
}


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.casefold()))


def score(output: str, reference: str | None) -> dict[str, float]:
    said, wanted = words(output), words(reference or "")
    scores = {"output_words": float(said.total())}
    if wanted:
        shared = (said & wanted).total()
        scores["overlap_f1"] = 2 * shared / (said.total() + wanted.total())
        scores["overlap_recall"] = shared / wanted.total()
    return scores
