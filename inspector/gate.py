"""A gate for CI: is the candidate shown to be no worse than the baseline, within a margin?"""

from dataclasses import replace
from itertools import compress
from typing import Annotated, Literal

import numpy as np
from msgspec import Struct

import harness_stats as stats
from catalog.analysis.conditions import differing
from catalog.analysis.pairing import judge, pair
from catalog.columns import Column
from catalog.display import Answer, Document, Facts, Inline, Notes, Strong, numbers
from catalog.display.verdicts import interval_text, verdict_sentence
from catalog.errors import Refusal
from catalog.figures.verdicts import Verdict
from catalog.metrics import Metric
from catalog.privacy import note_lines
from catalog.project import Project
from catalog.query import Query, about
from catalog.records import Arm
from catalog.records.goals import DEFAULT_MARGIN
from catalog.view import View
from catalog.workspace import Workspace
from inspector.comparison import query as asked
from inspector.comparison.arms import named_arms
from inspector.comparison.query import CompareQuery
from inspector.comparison.setup import Setup, set_up
from inspector.layout.links import recast

MOST_MISSING = 0.05
Outcome = Literal["pass", "worse", "cannot tell"]


class GateQuery(Query, frozen=True, kw_only=True):
    baseline: Annotated[str, about("The arm to stay level with.", metavar="A")]
    candidate: Annotated[str, about("The arm in question.", metavar="B")]
    metric: asked.MetricName = ""
    margin: Annotated[
        float | None,
        about(
            "How much worse is acceptable (default: the goal's, else 2% of A's mean).",
            metavar="X",
            between=(0, 1e100),
        ),
    ] = None
    allow_inconclusive: Annotated[
        bool, about("Let 'cannot tell' pass, unless items are missing.")
    ] = False
    dataset_id: asked.DatasetId = ""
    asc: asked.Ascending = False
    desc: asked.Descending = False


class Gate(Struct, frozen=True, kw_only=True):
    outcome: Outcome
    exit_code: int
    reason: str
    dataset_id: str
    metric: str
    baseline: str
    candidate: str
    labels: dict[str, str]
    margin: float
    margin_source: str
    supported_margin: float | None  # the smallest at which these items would pass
    method: str
    baseline_items: int
    missing: int  # of the baseline's scored items: missing or failed in the candidate
    test: Verdict
    warnings: tuple[str, ...]


def gate(workspace: Workspace, query: GateQuery) -> Gate:
    _check_goals(workspace, query)
    setup, metric = _comparable(workspace, query)
    base, candidate = setup.arms
    baseline = setup.columns[base.arm_id]
    nothing = baseline.keeping(np.zeros(len(baseline.values), dtype=bool))
    paired = pair(setup.columns.get(candidate.arm_id, nothing), baseline)
    test = judge(candidate.arm_id, base.arm_id, paired, metric.direction)
    failed = workspace.project.scores(candidate).never_answered
    scored = len(baseline.scored)
    missing = scored - test.n + (len(failed.intersection(paired.item_ids)) if failed else 0)
    lately = _failed_lately(workspace.project, candidate, metric.name, baseline)
    where, missing = "'s latest run" if lately > missing else "", max(missing, lately)
    margin, source = _margin(setup, metric, query.margin, baseline.mean or 0)
    check = None
    if test.n:
        check = stats.non_inferiority(
            paired.arm, paired.baseline, margin=margin, direction=metric.direction
        )
    incomplete, worse = missing > MOST_MISSING * scored, test.verdict == stats.WORSE
    outcome: Outcome = "worse" if worse and not (check and check.shown) else "cannot tell"
    if incomplete and paired.changed:
        reason = (
            f"{paired.changed:,} of the baseline's {scored:,} scored items have another input or "
            f"target in the candidate, so only {test.n:,} pair. Losing over 5% never passes."
        )
    elif incomplete:
        reason = (
            f"{missing:,} of the baseline's {scored:,} scored items are missing or failed in the "
            f"candidate{where} ({scored - missing:,} of {scored:,} scored), and over 5% never "
            "passes."
        )
    elif test.ties == test.n:
        outcome, reason = (
            "pass",
            f"The two are identical on every item. That rests on {numbers.plural(test.n, 'item')}.",
        )
    elif check and check.shown:
        outcome, reason = (
            "pass",
            f"The candidate is shown to be no worse by more than {numbers.mean(margin)}.",
        )
    elif worse:
        reason = (
            "The candidate is significantly worse, and not shown to be within "
            f"{numbers.mean(margin)}."
        )
    else:
        supported = check and check.supported_margin
        could = (
            f"could support a margin of {numbers.mean(supported)}"
            if supported
            else "support no margin, since too few of them differ"
        )
        reason = (
            f"These {test.n:,} items do not show it to be within {numbers.mean(margin)}, nor "
            f"worse. They {could}."
        )
    allowed = query.allow_inconclusive and not incomplete
    return Gate(
        outcome=outcome,
        exit_code={"pass": 0, "worse": 3, "cannot tell": 0 if allowed else 4}[outcome],
        reason=reason,
        dataset_id=setup.dataset_id,
        metric=metric.name,
        baseline=base.arm_id,
        candidate=candidate.arm_id,
        labels=setup.labels,
        margin=margin,
        margin_source=source,
        supported_margin=check.supported_margin if check else None,
        method=check.method if check else "none",
        baseline_items=scored,
        missing=missing,
        test=test,
        warnings=tuple(setup.warnings),
    )


def _failed_lately(project: Project, candidate: Arm, metric: str, baseline: Column) -> int:
    """Older runs of a config must not cover for the one that CI has just made."""
    if len(candidate.runs) < 2:
        return 0
    latest = project.scores(replace(candidate, runs=candidate.runs[-1:]))
    values = latest.columns.get(metric, np.full(len(latest.item_ids), np.nan))
    lost = {*compress(latest.item_ids, np.isnan(values)), *latest.never_answered}
    return len(lost.intersection(compress(baseline.item_ids, ~np.isnan(baseline.values))))


def _check_goals(workspace: Workspace, query: GateQuery) -> None:
    """A goal that cannot be read might have turned the outcome, and CI reads no warnings."""
    project = workspace.project
    lost = [n for n in project.notes if n.goal_id and n.goal_id not in project.goals]
    if lost and not (query.metric and query.margin is not None and (query.asc or query.desc)):
        raise Refusal(
            f"{note_lines(lost, local=workspace.disclosure.shows_details)[0]}. A goal can set the "
            "gate's metric, direction and margin. Mend it, or give --metric, --margin and --asc "
            "or --desc."
        )


def _comparable(workspace: Workspace, query: GateQuery) -> tuple[Setup, Metric]:
    arms = named_arms(workspace, [query.baseline, query.candidate], query.dataset_id)
    if len(arms) != 2:
        raise Refusal("--baseline and --candidate must name two different arms, one each.")
    ids = tuple(arm.arm_id for arm in arms)
    # Left to itself, a comparison would fall back to a metric that a broken candidate still has.
    metric = query.metric or getattr(
        set_up(workspace, CompareQuery(runs=ids[:1])).metric, "name", ""
    )
    setup = set_up(workspace, recast(query, CompareQuery, runs=ids, baseline=ids[0], metric=metric))
    if (
        setup.metric is None
        or ids[0] not in setup.columns
        or not (query.metric or setup.metric.needs_reference)
    ):
        raise Refusal(
            " ".join(
                [
                    "The baseline has no per-item scores to gate on. Name a metric with --metric.",
                    *setup.warnings[:4],
                ]
            )
        )
    if setup.metric.direction == "neutral":
        raise Refusal(
            f"Neither way is better on {setup.metric.name}. Say which is, with --asc or --desc."
        )
    if setup.metric.assumed and setup.metric.direction == "higher":
        raise Refusal(
            f"Nothing says which way is better on {setup.metric.name}. Give --asc for lower, or "
            "--desc for higher."
        )
    differ = [
        name
        for name in differing(arms)
        if name in ("scorer.id", "scorer.sha256", "reference.sha256")
    ]
    if setup.metric.needs_reference and (differ or arms[0].against != arms[1].against):
        what = ", ".join(differ) or " and ".join(a.against.id or "no reference" for a in arms)
        raise Refusal(
            f"These arms were scored differently ({what}). Score both the same way, then gate."
        )
    return setup, setup.metric


def _margin(setup: Setup, metric: Metric, given: float | None, mean: float) -> tuple[float, str]:
    if given is not None:
        return given, "as asked"
    goals = setup.workspace.project.goals_on(setup.dataset_id)
    declared = [
        (g.margin, f"from the goal {g.goal_id}")
        for g in goals
        if g.measure == metric.name and g.margin is not None
    ]
    return min(declared, default=(DEFAULT_MARGIN * abs(mean), "2% of the baseline's mean"))


def present(result: Gate) -> Document:
    test, labels = result.test, result.labels
    allowed = (
        " (allowed to pass)" if result.outcome == "cannot tell" and not result.exit_code else ""
    )
    methods = {
        "tango": "Tango's one-sided test at 0.025",
        "interval": "the 95% interval, where it is reliable",
    }
    facts: list[tuple[str, Inline]] = [
        ("Baseline", f"{labels[result.baseline]}: {numbers.mean(test.baseline_mean)}"),
        ("Candidate", f"{labels[result.candidate]}: {numbers.mean(test.mean)}"),
        ("Difference", verdict_sentence(test)),
        ("95% interval", test.ci and interval_text(test)),
        (
            "Items",
            f"{test.wins:,} won, {test.losses:,} lost, {test.ties:,} tied, {result.missing:,} "
            "missing or failed",
        ),
        ("Margin", f"{numbers.mean(result.margin)} ({result.margin_source})"),
        ("Shown by", methods.get(result.method)),
    ]
    answer = Answer([Strong(f"{result.outcome.upper()}{allowed}. "), result.reason])
    return Document(
        f"{result.metric} on {result.dataset_id}",
        [answer, Notes(result.warnings), Facts(facts)],
        kicker="Gate on",
    )


VIEW = View(
    name="gate",
    purpose="Whether a candidate is shown to be no worse than a baseline by more than a margin. "
    "Use it to decide if a change is safe to ship. Exit 0: it is; 3: it is worse; 4: cannot tell.",
    query=GateQuery,
    compute=gate,
    present=present,
    exit_code=lambda result: result.exit_code,
)
