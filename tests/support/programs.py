"""Programs and files that tests need from outside the project."""

import os
import shutil
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


def missing(what):
    """Skip loudly on a user's machine. In CI a missing program is a failure."""
    message = f"{what} is not installed (`make test` installs it where it can)"
    if os.environ.get("CI") == "true":
        pytest.fail(message)
    pytest.skip(message)


def program(name):
    search = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
    return shutil.which(name, path=search) or missing(name)


def sample(name):
    """Other people's result files, which lie beside the checkout and are no part of it."""
    path = CHECKOUT.parent / "shared" / "samples" / name
    if not path.exists():
        pytest.skip(f"the sample {name} is not beside this checkout, in ../shared/samples")
    return path
