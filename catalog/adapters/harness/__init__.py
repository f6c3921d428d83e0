"""The harness's own layout under `data/`, in both run shapes."""

from catalog.adapters.harness.adapter import HarnessAdapter

__all__ = ["HarnessAdapter"]
