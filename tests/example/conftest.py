import pytest

from catalog.example import write_example, write_sized
from tests.example.files import TODAY


@pytest.fixture(scope="package")
def story(tmp_path_factory):
    root = tmp_path_factory.mktemp("story")
    write_example(root, today=TODAY)
    return root / "data"


@pytest.fixture(scope="package")
def smallest_story(tmp_path_factory):
    root = tmp_path_factory.mktemp("smallest")
    write_example(root, today=TODAY, seed=7, items=20)
    return root / "data"


@pytest.fixture(scope="package")
def sized(tmp_path_factory):
    root = tmp_path_factory.mktemp("sized")
    write_sized(root, today=TODAY, datasets=2, arms=3, items=50)
    return root / "data"


@pytest.fixture(params=["story", "smallest_story"])
def any_story(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["story", "smallest_story", "sized"])
def any_project(request):
    return request.getfixturevalue(request.param)
