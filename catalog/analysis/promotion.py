"""What stands in the way of promoting a run, for the command and the pages that suggest it."""

from collections.abc import Mapping

ALLOW_DIRTY, ALLOW_UNKNOWN = "--allow-dirty", "--allow-unknown-build"


def build_doubts(conditions: Mapping[str, str]) -> dict[str, str]:
    """Each doubt about a run's code, by the flag that accepts it.

    A format that has no notion of a build raises none.
    """
    doubts = {}
    if conditions.get("build.dirty") == "true":
        doubts[ALLOW_DIRTY] = "was made from uncommitted code"
    if conditions.get("build.ref") == "unknown":
        doubts[ALLOW_UNKNOWN] = "records no commit of its code"
    return doubts


def doubt_sentence(doubts: Mapping[str, str]) -> str:
    """Said wherever a suggested command carries the flags, so that none is passed unawares."""
    return " ".join(f"The run {doubt}, which {flag} accepts." for flag, doubt in doubts.items())
