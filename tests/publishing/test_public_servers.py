"""The public API and MCP are no way around the gate."""

import shutil

import pytest

from catalog.disclosure import Disclosure
from catalog.project import Project
from catalog.publishing.reviewed import public_workspace
from evh_site.mcp.tools import Tools
from tests.serving.test_mcp import ARGUMENTS
from tests.support.api import get
from tests.support.commands import result
from tests.support.projects import write, write_dataset, write_goal, write_run
from tests.support.reviews import commit, publish, review
from tests.support.servers import call_all, gunicorn


@pytest.fixture
def root(tmp_path):
    fields = [{"name": "payer", "type": "choice", "values": ["x"]}]
    write_dataset(tmp_path, list("abcd"), fields=fields, values=[{"payer": "x"}] * 4)
    for name in ("a", "b", "edited"):
        write_run(tmp_path, name, [1, 0, 1, name == "b"], name=name)
    return tmp_path


def served(root):
    return sorted(public_workspace(Project.open(root), Disclosure(local=False)).project.arms)


def test_only_arms_whose_files_match_a_published_manifest_are_served(root):
    publish(root)
    write_run(root, "edited", [1, 1, 1, 0.123], name="edited")
    write_run(root, "newcomer", [1] * 4), write_run(root, "a", [1], dataset="newdataset", name="n")
    write_goal(root, goal="newgoal")
    write(root / "config.yaml", {"catalog": {"public_fields": ["payer"]}})
    with gunicorn(root, EVH_MCP=1) as (url, _):
        assert get(url, "api/compare", runs="a,b").json["review"] == "published"
        asked = [{"runs": "a,edited"}, {"runs": "a,newcomer"}, {"runs": "a,b", "by": "payer"}]
        assert [get(url, "api/compare", **one).status for one in asked] == [400] * 3
        names = ("arms", "datasets", "leaderboard", "goals", "overview", "runs-list", "across")
        answers = call_all(f"{url}mcp", [(name, {}) for name in names])
    assert not any(answer.is_error for answer in answers)
    assert [arm["config_id"] for arm in answers[0].structured_content["result"]["arms"]] == [
        "a",
        "b",
    ]
    for word in ("newcomer", "newdataset", "newgoal", "runs/d/edited", "0.78"):
        assert word not in repr(answers)


def test_a_manifest_counts_only_when_it_is_reviewed_and_committed(root):
    assert len(served(root)) == 3
    result("manifest", "--project", root)
    assert served(root) == []
    commit(root)
    review(root)
    assert served(root) == []
    commit(root)
    assert len(served(root)) == 3
    write_run(root, "newcomer", [1] * 4)
    shutil.rmtree(root / "published")
    assert len(served(root)) == 3


@pytest.mark.parametrize("held_back", ["project.json", "datasets/email_intents_v2.json", "a run"])
def test_every_tool_answers_from_what_is_left_when_a_part_is_held_back(
    example, tmp_path, held_back
):
    publish(root := shutil.copytree(example, tmp_path / "p"))
    if held_back == "a run":
        for path in root.glob("data/runs/*tarnwick_medium*/predictions.jsonl"):
            write(path, path.read_text() + "\n")
    else:
        path = root / "published" / held_back
        write(path, path.read_text().replace('"published"', '"review"', 1))
        commit(root)
    workspace = public_workspace(Project.open(root), Disclosure(local=False))
    tools = Tools(lambda: workspace, workspace.disclosure)
    names = set(tools.views) - ({"rounds"} if held_back != "a run" else set())
    calls = [(name, ARGUMENTS.get(name, {})) for name in sorted(names)]
    calls += [("goals", {"goal": goal}) for goal in workspace.project.goals]
    calls += [("datasets", {"dataset_id": dataset}) for dataset in workspace.project.datasets]
    calls += [("arms", {"arm": arm}) for arm in workspace.project.arms]
    said = repr([tools.call(*call) for call in calls])
    gone = {"project.json": "Route e", "a run": "runs/chat_intents/tarnwick_medium"}
    assert gone.get(held_back, "runs/email_intents_v2/") not in said
    assert "runs/chat_intents/quillon_large" in said
