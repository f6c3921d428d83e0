"""The inspector's results, laid out for a page or a terminal."""
