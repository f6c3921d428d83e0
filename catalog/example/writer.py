"""Where a made-up project's files go, when its events happen and where its luck comes from."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any

import msgspec
import yaml

DEFAULT_SEED = 1
NOTICE = "Made-up example data. No real model, person or customer is described here."

Record = dict[str, Any]


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def block_sha256(block: Record) -> str:
    return sha256(json.dumps(block, sort_keys=True))


def listing_sha256(hashes: Mapping[str, str]) -> str:
    """One hash for a set of items: each id followed by its hash, in id order."""
    return sha256("".join(item_id + digest for item_id, digest in sorted(hashes.items())))


@dataclass(frozen=True)
class Writer:
    """Paths are relative to the project's root. Each write returns the file's hash."""

    root: Path
    today: date
    seed: int

    def at(self, days_ago: int, clock: str = "10:00:00") -> str:
        return f"{self.today - timedelta(days=days_ago)}T{clock}Z"

    def random(self, *purpose: object) -> Random:
        """A stream for each purpose, so that changing one arm leaves the others as they were."""
        return Random("/".join(map(str, (self.seed, *purpose))))

    def text(self, path: str, text: str) -> str:
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(text.encode())
        return sha256(text)

    def json(self, path: str, record: Record) -> str:
        return self.text(path, msgspec.json.format(msgspec.json.encode(record)).decode() + "\n")

    def lines(self, path: str, records: Iterable[Record]) -> str:
        return self.text(path, "".join(json.dumps(record) + "\n" for record in records))

    def yaml(self, path: str, record: Record) -> str:
        return self.text(path, yaml.safe_dump(record, sort_keys=False, width=100))
