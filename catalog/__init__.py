"""Result files in; figures, pages and commands out."""

__version__ = "0.1.0"
