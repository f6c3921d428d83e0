"""Made-up projects in the flat harness layout: one with a story, and one of any size."""

from catalog.example.sized import add_sized_run, write_sized
from catalog.example.story import write_example
from catalog.example.writer import DEFAULT_SEED

__all__ = ["DEFAULT_SEED", "add_sized_run", "write_example", "write_sized"]
