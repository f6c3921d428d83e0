"""Testing chosen arms against a baseline."""
