import json

import pytest

from tests.eye.conftest import copy_samples, eye_file, learnt, toy_samples

__all__ = ["copy_samples", "eye_file", "learnt", "toy_samples"]


@pytest.fixture
def unpassed_eye(eye_file, tmp_path):
    model = json.loads(eye_file.read_text())
    model["tally"]["hidden_confirmed"] = 500
    (tmp_path / "unpassed.json").write_text(json.dumps(model))
    return tmp_path / "unpassed.json"
