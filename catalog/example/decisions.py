"""Goals, their rounds, and the runs promoted as baselines."""

from typing import Any

from catalog.example.writer import Record, Writer


def write_goal(out: Writer, goal_id: str, **details: Any) -> None:
    out.yaml(f"data/goals/{goal_id}.yaml", {"goal_id": goal_id, "status": "active", **details})


def write_round(out: Writer, goal: str, round_id: str, **details: Any) -> None:
    status = "closed" if "closed_at" in details else "open"
    out.yaml(
        f"data/rounds/{goal}/{round_id}.yaml",
        {"round_id": round_id, "goal": goal, "status": status, **details},
    )


def write_baseline(out: Writer, run: Record, *, at: str, reason: str) -> None:
    baseline_id = f"{run['dataset_id']}_baseline"
    copied = ("dataset_id", "goal", "format", "reference_tier", "adapter", "build", "scores")
    out.json(
        f"data/baselines/{baseline_id}.json",
        {
            "baseline_id": baseline_id,
            "promoted_from": run["run_id"],
            "promoted_at": at,
            "reason": reason,
            "fingerprint_hash": run["fingerprint"]["hash"],
            **{key: run[key] for key in copied if key in run},
        },
    )
