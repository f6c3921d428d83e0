"""The hashes that tie an arm's published numbers to the bytes they came from."""

import hashlib

from catalog.analysis.store import digest_of, input_hashes, is_built_in
from catalog.privacy import scrub
from catalog.project import Project
from catalog.records import Arm


def arm_inputs(project: Project, arm: Arm) -> dict[str, str | None]:
    """A project's own adapter could read anything, so the scores that it gives are hashed too."""
    hashes = {scrub(name): sha256 for name, sha256 in input_hashes(project, arm).items()}
    if columns := project.settings.columns:  # they decide which of a table's bytes are scores
        hashes["(columns)"] = digest_of(repr(sorted(columns.items())))
    if not (arm.runs[-1].files and is_built_in(project.adapter_of(arm))):
        scores = project.scores(arm)
        digest = hashlib.sha256(ascii((scores.item_ids, scores.hashes, *scores.columns)).encode())
        for values in scores.columns.values():
            digest.update(ascii(values.tolist()).encode())
        hashes["(scores)"] = digest.hexdigest()
    return hashes
