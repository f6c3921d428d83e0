"""Builds figures from a project's runs."""
