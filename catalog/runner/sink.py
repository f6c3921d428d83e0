"""Where trials go. The loop knows this protocol, and nothing about storage."""

from collections.abc import Collection
from typing import Protocol

from catalog.runner.trial import Trial


class Sink(Protocol):
    @property
    def done(self) -> Collection[str]:
        """The ids of the items that need no further call."""

    def write(self, trial: Trial) -> None:
        """Keep a trial, in place of any earlier one of its item. `run` calls this one at a time."""


class MemorySink:
    def __init__(self) -> None:
        self.trials: dict[str, Trial] = {}

    @property
    def done(self) -> Collection[str]:
        return {item_id for item_id, trial in self.trials.items() if not trial.failed}

    def write(self, trial: Trial) -> None:
        self.trials[trial.item_id] = trial
