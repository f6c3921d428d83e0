import sys

import pytest


@pytest.fixture
def root(tmp_path, monkeypatch):
    """An empty project, which is the working folder."""
    folder = tmp_path / "project"
    (folder / "data").mkdir(parents=True)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))  # `evh run` adds the project to it
    monkeypatch.delenv("EVAL_BUILD_REF", raising=False)
    return folder
