"""The parts of a run's record that say what it is and under which conditions it was made."""

from catalog.example.writer import Record, block_sha256

BUILD = {"ref": "example", "dirty": False, "source": "evh example"}
MACHINES = {
    "workstation": {"platform": "Linux/x86_64", "cpu_count": 16},
    "laptop": {"platform": "Darwin/arm64", "cpu_count": 8},
}


def run_name(config_id: str, at: str) -> str:
    return f"{config_id}_{at.replace('-', '').replace(':', '')}"


def fingerprint(
    config_id: str,
    params: Record,
    *,
    data: Record,
    adapter: Record,
    settings: Record,
    machine: str = "workstation",
) -> Record:
    hosted = "usd_per_mtok_in" in params
    blocks = {
        "instrument": {"adapter": adapter, "harness": {"version": "example", "dirty": False}},
        "data": data,
        "deployment": {
            "model": params.get("model"),
            "provider": params["provider"],
            "in_process": "model" not in params,
            "source": "params",
            "hosted": {"provider": params["provider"]} if hosted else None,
            "where": {"machine": None if hosted else machine},
        },
        "settings": settings,
    }
    hashes = {f"{name}_sha256": block_sha256(block) for name, block in blocks.items()}
    return {
        "version": 5,
        "hash": block_sha256(hashes),
        **hashes,
        **blocks,
        "runner": {"label": machine, **MACHINES[machine]},
        "arm": {"config_id": config_id, "labels": None},
    }


def derived_fingerprint(source: Record, adapter: Record) -> Record:
    instrument = source["instrument"] | {"adapter": adapter}
    return source | {
        "hash": None,
        "hash_invalid_because": "the scores were made later by another scorer; see derived.with",
        "instrument": instrument,
        "instrument_sha256": block_sha256(instrument),
    }
