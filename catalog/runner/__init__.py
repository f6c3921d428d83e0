"""Calls a system on each item, scores its output, and hands each trial to a sink.

It imports no Django and nothing else of `catalog`, so it can produce numbers and cannot publish.
"""

from catalog.runner.file_sink import FileSink
from catalog.runner.fingerprint import Conditions
from catalog.runner.loop import run
from catalog.runner.sink import MemorySink, Sink
from catalog.runner.trial import Case, Reply, Trial

__all__ = ["Case", "Conditions", "FileSink", "MemorySink", "Reply", "Sink", "Trial", "run"]
