"""A run's fingerprint, of any version, as flat conditions."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

_MACHINE_KEYS = ("label", "platform", "release", "processor", "cpu_count")


def dig(value: Any, *keys: str) -> Any:
    """`value[a][b]...`, or None wherever a part is missing or is no object."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def flatten(prefix: str, value: Any, depth: int = 4) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and depth:
        for key, inner in value.items():
            yield from flatten(f"{prefix}.{key}", inner, depth - 1)
    elif isinstance(value, bool):
        yield prefix, str(value).lower()
    elif isinstance(value, dict | list):  # as JSON, no difference is lost and no page shows it
        yield prefix, json.dumps(value, sort_keys=True)
    elif value is not None:
        yield prefix, str(value)


def conditions_of(fingerprint: Any, derived: Any, build: Any) -> Mapping[str, str]:
    scored_with = dig(derived, "with")
    machine = dig(fingerprint, "runner") or dig(fingerprint, "host")
    deployment = dig(fingerprint, "deployment") or dig(fingerprint, "system_under_test")
    if isinstance(deployment, dict):
        deployment = {k: v for k, v in deployment.items() if k not in ("libraries", "source")}
    parts = {
        "scorer.id": dig(scored_with, "scorer_id")
        or dig(scored_with, "adapter")
        or dig(fingerprint, "instrument", "adapter", "id"),
        "scorer.sha256": dig(scored_with, "sha256")
        or dig(scored_with, "scorer_sha256")
        or dig(fingerprint, "instrument", "adapter", "sha256"),
        "scorer.judging_set": dig(scored_with, "judging_set_id"),
        "reference.sha256": dig(fingerprint, "data", "references_sha256"),
        "data.items_sha256": dig(fingerprint, "data", "items_sha256"),
        "harness.version": dig(fingerprint, "instrument", "harness", "version"),
        "harness.commit": dig(fingerprint, "instrument", "harness", "commit"),
        "build.ref": dig(build, "ref") or "unknown",
        "build.dirty": dig(build, "dirty"),
        "deployment": deployment,
        "machine": {key: dig(machine, key) for key in _MACHINE_KEYS},
        "settings": dig(fingerprint, "settings") or dig(fingerprint, "arm", "params"),
    }
    return {name: text for key, part in parts.items() for name, text in flatten(key, part)}
