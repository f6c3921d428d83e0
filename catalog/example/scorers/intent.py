"""Scores the intent that a system gave to a customer's message."""

PRIMARY_METRIC = "correct"
METRIC_KINDS = {"correct": "quality"}
METRIC_DIRECTIONS = {"correct": "higher"}
METRIC_DESCRIPTIONS = {
    "correct": "1 when the answer is the reference's answer, else 0. Its mean is the accuracy.",
}


def score(output: str, reference: str | None) -> dict[str, float]:
    if reference is None:
        return {}
    return {"correct": float(output.strip().casefold() == reference.strip().casefold())}
