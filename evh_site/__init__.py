"""The Django site: settings, routes, and the `evh` entry point."""
