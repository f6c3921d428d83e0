"""Scorers that are copied into the example project, so each stands alone."""
