"""What figures claim, one statement at a time. Manifests, `diff` and Changes all use these."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from catalog.display import numbers
from catalog.figures.catalog import Figures
from catalog.figures.measures import Mean
from catalog.figures.verdicts import Verdict
from catalog.publishing.manifest import ProjectPart
from harness_stats import BETTER, HIGHER, LOWER, WORSE

Kind = Literal["recommendation", "verdict", "leader", "baseline", "mean"]
KINDS: tuple[Kind, ...] = ("recommendation", "verdict", "leader", "baseline", "mean")
_TURNED = {BETTER: WORSE, WORSE: BETTER, HIGHER: LOWER, LOWER: HIGHER}


class Claim(Struct, frozen=True):
    kind: Kind
    dataset_id: str
    subject: str
    says: str
    detail: str = ""  # numbers that can move while what it says stays
    value: float | None = None

    @property
    def statement(self) -> str:
        return f"{self.says} ({self.detail})" if self.detail else self.says

    def __str__(self) -> str:
        return f"{self.subject}: {self.statement}"


def claims_of(figures: Any) -> list[Claim]:
    found = _across(figures) if isinstance(figures, ProjectPart) else _dataset(figures)
    # A goal's leader is often its recommended arm, and then two tests are one.
    unique = {(claim.kind, claim.subject): claim for claim in found}
    return sorted(unique.values(), key=lambda claim: (KINDS.index(claim.kind), claim.subject))


def mean_in_words(mean: Mean) -> tuple[str, str]:
    covers = "as recorded" if mean.scored is None else f"{mean.scored:,} of {mean.items:,} scored"
    return numbers.mean(mean.value), covers


def _dataset(figures: Figures) -> Iterator[Claim]:
    outline, measures = figures.outline, figures.measures
    dataset_id = outline.dataset.dataset_id
    for decision in measures.decisions:
        group = f"{decision.measure} against {decision.against.id or 'no reference'}"
        subject = f"goal {decision.goal_id} on {dataset_id}, by {group}"
        yield Claim("recommendation", dataset_id, subject, decision.recommended or "none")
        on = f"{decision.measure}, goal {decision.goal_id}"
        yield from _verdicts(dataset_id, on, [row.against_leader for row in decision.rows])
        tests = [decision.leader_against_baseline, decision.recommended_against_baseline]
        yield from _verdicts(dataset_id, f"{on}, baseline test", tests)
    for board in measures.boards:
        group = f"{board.metric.name} against {board.against.id or 'no reference'}"
        yield Claim(
            "leader", dataset_id, f"best of {dataset_id} on {group}", board.leader or "none"
        )
        yield from _verdicts(dataset_id, board.metric.name, [r.against_leader for r in board.rows])
        tests = [row.against_baseline for row in board.rows]
        yield from _verdicts(dataset_id, f"{board.metric.name}, baseline test", tests)
    for evidence in measures.rounds:
        where = f"{evidence.metric}, {evidence.round_id} of {evidence.goal_id}"
        yield from _verdicts(dataset_id, where, [row.against_leader for row in evidence.rows])
    if outline.baseline:
        promoted = outline.baseline.arm or outline.baseline.baseline.run_id
        yield Claim("baseline", dataset_id, f"baseline of {dataset_id}", promoted)
    for arm_id, own in measures.arms.items():
        for name, mean in own.means.items():
            subject = f"mean {name} of {arm_id}"
            yield Claim("mean", dataset_id, subject, *mean_in_words(mean), mean.value)


def _across(part: ProjectPart) -> Iterator[Claim]:
    for column in part.across.datasets if len(part.across.datasets) > 1 else ():
        tests = [cell.against_baseline for cell in column.cells.values()]
        yield from _verdicts(column.dataset_id, f"{column.metric.name}, across datasets", tests)
    if ranking := part.across.ranking:
        for config_id, rank in ranking.mean_ranks.items():
            yield Claim("mean", "", f"mean rank of {config_id}", numbers.mean(rank), "", rank)


def _verdicts(dataset_id: str, on: str, tests: list[Verdict | None]) -> Iterator[Claim]:
    """Always the later id against the earlier, so that a change of leader reads as a flip."""
    for test in filter(None, tests):
        arm, other, words, delta = test.arm, test.against, test.verdict, test.delta
        if arm < other:
            arm, other, words, delta = other, arm, _TURNED.get(words, words), delta and -delta
        detail = f"Δ {numbers.delta(delta)}, {numbers.p_equals(test.p)}, n = {test.n:,}"
        yield Claim("verdict", dataset_id, f"{arm} against {other} on {on}", words, detail, delta)
