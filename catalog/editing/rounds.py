"""Opening a round, retiring its arms, and closing it."""

import io
import math
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from catalog.adapters.harness.layout import file_name
from catalog.analysis.rounds import find_round, lists, standing
from catalog.editing.arguments import sentence
from catalog.editing.baselines import promote
from catalog.editing.change import Change, Done, Record, as_yaml, given
from catalog.editing.shape import LISTED_ARMS, SCORED_RUNS, actor, format_number, listed_runs
from catalog.errors import Refusal, listed, quoted, unknown
from catalog.project import Project
from catalog.query import flag
from catalog.records import Arm, Goal, Round
from catalog.selection import find_arm, split_names

# A config, with its arm on the round's dataset if it has run there.
Entrant = tuple[str, Arm | None]


def open_round(
    project: Project,
    change: Change,
    *,
    goal_id: str,
    dataset_id: str,
    earlier: str,
    hypothesis: str,
    changes: Sequence[str],
    keep: Sequence[str],
    retire: Sequence[str],
    reason: str,
    budget_usd: float | None,
    by: str,
) -> Done:
    goal = _goal(project, goal_id)
    dataset_id = _dataset(project, goal, dataset_id)
    own = {r.round_id: r for r in project.rounds if r.goal_id == goal.goal_id}
    if still := next((r for r in own.values() if r.status == "open"), None):
        raise Refusal(
            f"Round {still.round_id} of {goal.goal_id} is still open, and a goal has one at a "
            "time. Close it with `evh round-close`."
        )
    if earlier and earlier not in own:
        raise unknown("round", earlier, own, "--from names an earlier round of this goal.")
    if budget_usd is not None and not 0 <= budget_usd < math.inf:
        raise Refusal("--budget-usd must be a number of dollars, 0 or more.")
    if reason and not retire:
        raise Refusal("--reason says why --retire drops an arm. Use --hypothesis for the round.")
    kept, dropped = (_entrants(project, dataset_id, names) for names in (keep, retire))
    if both := [config for config, _ in kept if config in dict(dropped)]:
        raise Refusal(f"{listed(both)} cannot be both kept and retired.")
    why = {"reason": sentence(reason, "--reason"), "at": change.now} if dropped else {}

    round_id = f"r{max((r.number for r in own.values()), default=0) + 1}"
    baseline = project.baseline(dataset_id, goal.goal_id)
    record: Record = {"round_id": round_id, "goal": goal.goal_id, "dataset_id": dataset_id}
    record |= given(**{"from": earlier}, hypothesis=hypothesis, changes=list(changes))
    if format_number(project) >= LISTED_ARMS:
        entered = {"how": "carried", "at": change.now, **given(**{"from": earlier})}
        arms = [_entry(project, e) | {"entered": entered | {"actor": actor(by)}} for e in kept]
        arms += [_entry(project, e) | {"retired": why | {"actor": actor(by)}} for e in dropped]
        record |= given(arms=arms, actor=actor(by))
    else:
        if others := [arm.arm_id for _, arm in kept if arm and arm.origin != "runs"]:
            raise Refusal(f"A round carries arms measured under runs/ only, not {listed(others)}.")
        retired = [_retirement(project, entrant) | why for entrant in dropped]
        record |= given(carried=list(dict(kept)), retired=retired, actor=by and actor(by))
    record |= given(budget_usd=budget_usd) | {"baseline": baseline and baseline.run_id}
    record |= {"status": "open", "opened_at": change.now}
    change.create(f"rounds/{file_name(goal.goal_id)}/{round_id}.yaml", as_yaml(record))
    return Done(
        f"Opened round {round_id} of {goal.goal_id}, on {dataset_id}. A run joins it when its "
        "config names the goal.",
        {"goal": goal.goal_id, "round": round_id, "dataset_id": dataset_id}
        | {"baseline": record["baseline"], "carried": list(dict(kept))},
        next=[("To see how its arms stand:", ("rounds", *flag("--goal", goal.goal_id)))],
    )


def retire_arm(
    project: Project,
    change: Change,
    *,
    goal_id: str,
    round_id: str,
    name: str,
    reason: str,
    by: str,
) -> Done:
    round_ = _open_round(project, goal_id, round_id)
    why: Record = {"reason": sentence(reason, "--reason"), "at": change.now}
    config_id, arm = entrant = _in_play(project, round_, name)
    with _edited(project, change, round_) as record:
        if not (round_.listed or format_number(project) >= LISTED_ARMS):
            entry = _retirement(project, entrant) | why | given(actor=by and actor(by))
            _list(record, "retired").append(entry)
        else:
            own = [
                written
                for written, entry in zip(_list(record, "arms"), round_.listed, strict=True)
                if (lists(entry, arm) if arm else entry.config_id == config_id)
            ]
            if not own:  # it entered by naming the round
                own = [_entry(project, entrant) | {"entered": {"how": "ran"}}]
                record["arms"] += own
            for written in own:
                written["retired"] = why | {"actor": actor(by)}
    return Done(
        f"Retired {config_id} from round {round_.round_id} of {round_.goal_id}. Its runs stay.",
        {"goal": round_.goal_id, "round": round_.round_id, "config_id": config_id}
        | {"arm": arm and arm.arm_id},
    )


def close_round(
    project: Project,
    change: Change,
    *,
    goal_id: str,
    round_id: str,
    conclusion: str,
    run: str,
    allowed: Collection[str],
    by: str,
) -> Done:
    round_ = _open_round(project, goal_id, round_id)
    text = sentence(conclusion, "--conclusion")
    promotion = Done("Nothing was promoted.", {"run_id": None})
    if run:
        promotion = promote(
            project,
            change,
            run,
            reason=text,
            allowed=allowed,
            dataset_id=round_.dataset_id,
            goal_id=round_.goal_id,
            round_id=round_.round_id,
            by=by,
        )
    promoted = promotion.result["run_id"]
    with _edited(project, change, round_) as record:
        record.update(status="closed", closed_at=change.now)
        record["conclusion"] = {"text": text, "promoted_run": promoted}
        record["conclusion"] |= given(actor=by and actor(by))
    again = (
        *("round-open", *flag("--goal", round_.goal_id)),
        *(*flag("--dataset", round_.dataset_id), *flag("--from", round_.round_id)),
    )
    return Done(
        f"Closed round {round_.round_id} of {round_.goal_id}. {promotion.said}",
        {"goal": round_.goal_id, "round": round_.round_id, "promoted_run": promoted},
        promotion.notes,
        [("To open the next one:", again)],
    )


def _goal(project: Project, goal_id: str) -> Goal:
    _refuse_unread(project, goal_id)
    if goal_id not in project.goals:
        advice = "A goal is a file that you write: data/goals/<id>.yaml."
        raise unknown("goal", goal_id, project.goals, advice)
    return project.goals[goal_id]


def _refuse_unread(project: Project, goal_id: str) -> None:
    """A round that cannot be read may be the open one."""
    for note in project.notes:
        if note.damage and note.goal_id and note.goal_id == file_name(goal_id):
            raise Refusal(f"Mend this first: {note.message(local=True)}")


def _dataset(project: Project, goal: Goal, asked: str) -> str:
    own = [entry.dataset_id for entry in goal.datasets]
    if not asked and len(own) > 1:
        raise Refusal(f"Say which of the goal's datasets, with --dataset: {listed(own, 12)}.")
    dataset_id = asked or next(iter(own), "")
    if dataset_id not in own:
        advice = f"To use another, add it to `datasets` in {goal.file}."
        raise unknown("dataset of this goal:", dataset_id, own, advice)
    if dataset_id not in project.datasets:
        raise unknown("dataset", dataset_id, project.datasets, f"{goal.file} names it.")
    return dataset_id


def _open_round(project: Project, goal_id: str, round_id: str) -> Round:
    _refuse_unread(project, goal_id)
    round_ = find_round(project.rounds, project.goals, goal_id, round_id)
    if round_.status != "open":
        raise Refusal(
            f"Round {round_.round_id} of {round_.goal_id} is closed, and a closed round never "
            "changes. Open the next with `evh round-open`."
        )
    return round_


def _entrants(project: Project, dataset_id: str, names: Sequence[str]) -> list[Entrant]:
    arms, found = project.arms_on(dataset_id), []
    for name in split_names(names, {*project.configs, *project.arms}):
        not_run_here = name in project.configs and all(arm.config_id != name for arm in arms)
        arm = None if not_run_here else find_arm(arms, name)
        found.append((arm.config_id if arm else name, arm))
    return found


def _in_play(project: Project, round_: Round, name: str) -> Entrant:
    stands = standing(project, round_.goal_id, round_.round_id)
    arms = [*stands.arms, *stands.excluded]
    # A config id means the runs measured under runs/, however many ways they were scored.
    found = [arm for arm in arms if arm.arm_id == name] or [
        arm for arm in arms if name in (arm.config_id, arm.label) and arm.origin == "runs"
    ]
    if found or any(name in (arm.config_id, arm.label) for arm in arms):
        arm = found[0] if found else find_arm(arms, name)
        return arm.config_id, arm
    gone = [*(why.config_id for why in round_.retired), *(arm.arm_id for arm in stands.retired)]
    if name in gone:
        raise Refusal(f"{quoted(name)} is retired from round {round_.round_id} already.")
    waiting = [*round_.carried, *(entry.config_id for entry in round_.listed)]
    if name in waiting:
        return name, None
    in_play = {*waiting, *(arm.config_id for arm in arms)}.difference(gone)
    raise unknown("arm in play:", name, in_play, "`evh rounds` shows them.")


def _entry(project: Project, entrant: Entrant) -> Record:
    config_id, arm = entrant
    label = next((run.label for run in listed_runs(project, arm)), "") if arm else ""
    return given(system=config_id, label=label, runs=arm and [run.run_id for run in arm.runs])


def _retirement(project: Project, entrant: Entrant) -> Record:
    config_id, arm = entrant
    if arm and format_number(project) >= SCORED_RUNS:
        return {"config_id": config_id, "runs": [run.run_id for run in arm.runs]}
    return given(config_id=config_id, runs_dir=arm.origin if arm and arm.origin != "runs" else "")


def _list(record: Any, key: str) -> Any:
    record[key] = record.get(key) or []
    return record[key]


@contextmanager
def _edited(project: Project, change: Change, round_: Round) -> Iterator[Any]:
    """The round's file, to change in place. People write in these, so their comments are kept."""
    path = project.root / round_.file
    inside = os.path.relpath(path, change.data)
    if not round_.file or inside.startswith(".."):
        raise Refusal("This round comes from your own adapter, so evh cannot change it.")
    yaml, out = YAML(), io.BytesIO()
    yaml.preserve_quotes, yaml.width = True, 2**30
    try:
        record = yaml.load(path.read_bytes())
    except (YAMLError, ValueError) as error:
        raise Refusal(f"{round_.file} cannot be edited: {error}") from None
    yield record
    yaml.dump(record, out)
    change.replace(inside, out.getvalue())
