"""Adapters turn files into records. Subclass `Adapter` to read a layout of your own."""

from catalog.adapters.base import Adapter

__all__ = ["Adapter"]
