"""Real git, and the edit that a reviewer makes in an editor."""

import os
import subprocess

from tests.support.commands import result
from tests.support.programs import program

REVIEWER = "the test suite"


def git(root, *words, at="2026-03-10T12:00:00Z"):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_COMMITTER_DATE": at, "GIT_AUTHOR_DATE": at}
    command = [program("git"), "-C", root, *identity, *words]
    done = subprocess.run(command, env=os.environ | alone, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(root, **when):
    if not any((folder / ".git").exists() for folder in (root, root.parent)):
        git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Change the project", **when)
    return git(root, "rev-parse", "HEAD")


def review(root, *, status="published", by=REVIEWER):
    for path in (root / "published").rglob("*.json"):
        text = path.read_text().replace('"status": "review"', f'"status": "{status}"', 1)
        path.write_text(text.replace('"reviewed_by": ""', f'"reviewed_by": "{by}"', 1))


def publish(root, **when):
    result("manifest", "--project", root)
    review(root)
    return commit(root, **when)
