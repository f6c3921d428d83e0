"""A run's trials on disk, one line each, from the moment that they finish."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from catalog.runner.trial import Trial


class Journal:
    """Only each trial's place is held in memory, so a run may be larger than memory."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("a+b", buffering=0)
        self._path = path
        self._places: dict[str, int] = {}
        self.done: set[str] = set()
        with path.open("rb") as lines:
            place = 0
            for line in lines:
                with suppress(ValueError, TypeError):  # cut short by a kill: the item runs again
                    self._note(Trial(**json.loads(line)), place)
                place += len(line)

    def __len__(self) -> int:
        return len(self._places)

    def add(self, trial: Trial) -> None:
        # The line break comes first, so that a line cut short never swallows the next one.
        line = b"\n" + json.dumps(vars(trial) | {"meta": _plain(trial.meta)}).encode()
        if self._file.write(line) != len(line):
            raise OSError(f"Could not write a whole trial to {self._path}. Is the disk full?")
        self._note(trial, self._file.tell() - len(line) + 1)

    def trials(self) -> Iterator[Trial]:
        """Each item's last trial, by id, so that the order in which calls ended leaves no trace."""
        with self._path.open("rb") as lines:
            for _, place in sorted(self._places.items()):
                lines.seek(place)
                yield Trial(**json.loads(lines.readline()))

    def close(self) -> None:
        self._file.close()

    def _note(self, trial: Trial, place: int) -> None:
        self._places[trial.item_id] = place
        if trial.failed:
            self.done.discard(trial.item_id)
        else:
            self.done.add(trial.item_id)


def _plain(meta: object) -> object:
    """A provider's objects as text and its NaNs as null: neither is worth losing a trial for."""
    return json.loads(json.dumps(meta, default=str, skipkeys=True), parse_constant=lambda _: None)
