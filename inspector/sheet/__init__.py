"""The sheet: items down, arms across."""
