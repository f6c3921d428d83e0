"""`evh run`: from a config file and a project to calls of `catalog.runner`."""
