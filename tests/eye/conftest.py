import shutil

import pytest

from eye import learn_eye
from tests.eye.scenes import write_scenes

SCENES = 560
"""Just enough for the gate's thousand claims of each label."""


@pytest.fixture(scope="session")
def toy_samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    write_scenes(folder, range(SCENES))
    return folder


@pytest.fixture(scope="session")
def learnt(toy_samples):
    return learn_eye(toy_samples)


@pytest.fixture(scope="session")
def eye(learnt):
    return learnt.eye


@pytest.fixture(scope="session")
def eye_file(learnt, tmp_path_factory):
    path = tmp_path_factory.mktemp("learnt") / "eye.json"
    learnt.save(path)
    return path


@pytest.fixture
def copy_samples(toy_samples, tmp_path):
    """Copies toy samples, by number, into a folder of the test's own."""

    def copy(numbers):
        folder = tmp_path / "my sämples"
        folder.mkdir(exist_ok=True)
        for number in numbers:
            for suffix in ("png", "json"):
                shutil.copy(toy_samples / f"frame{number}.{suffix}", folder)
        return folder

    return copy
