"""What goes into a system, what comes out, and the record of one attempt."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import SupportsFloat

# A reader takes keys that start like this for bookkeeping, so a metric named so would vanish.
_RESERVED = ("_", "self_family_", "resumed", "failed")


@dataclass(frozen=True)
class Case:
    """One item. Only scorers are shown its `reference` and `answers`."""

    item_id: str
    text: str
    reference: str | None = None
    fields: Mapping[str, object] = field(default_factory=dict)
    answers: tuple[str, ...] = ()  # every right answer, where the reference accepts several


@dataclass(frozen=True)
class Reply:
    """What a system returns when it knows more than its text."""

    text: str
    cost_usd: float | None = None
    tokens_in: int | None = None
    tokens_out: int | None = None
    meta: Mapping[str, object] = field(default_factory=dict)  # what the provider said of the call


@dataclass(frozen=True)
class Trial:
    """One item's result. Cost, tokens and latency are scores too. With `error`, it failed."""

    item_id: str
    output: str | None = None
    scores: Mapping[str, float | None] = field(default_factory=dict)
    error: str | None = None
    meta: Mapping[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.output, str | None):
            raise TypeError(f"A trial's output is text, not {type(self.output).__name__}.")
        object.__setattr__(self, "item_id", str(self.item_id))
        object.__setattr__(self, "scores", as_scores(self.scores))
        object.__setattr__(self, "error", None if self.error is None else str(self.error))

    @property
    def failed(self) -> bool:
        return self.error is not None


def as_scores(values: Mapping[str, object]) -> dict[str, float]:
    """Booleans count as 1 and 0. None, NaN and infinities are unscored, and left out."""
    scores = {}
    for name, value in values.items():
        if not isinstance(name, str) or name in ("", "item_id") or name.startswith(_RESERVED):
            raise ValueError(
                f"{name!r} cannot name a metric. Use text that is not item_id and starts with "
                f"none of: {', '.join(_RESERVED)}"
            )
        if isinstance(value, str) or not isinstance(value, SupportsFloat | None):
            raise TypeError(f"The score {name!r} is a {type(value).__name__}, not a number.")
        if value is not None and math.isfinite(value):
            scores[name] = float(value)
    return scores
