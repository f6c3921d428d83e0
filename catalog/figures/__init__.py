"""Figures: everything that a static page shows, frozen and serialisable, and no item's text."""
