import json
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from eye import Rect
from eye.check import Checker
from eye.folder import read_folders
from eye.samples import encode_silhouette, write_sample
from tests.eye.scenes import random_scene


@settings(derandomize=True, database=None, deadline=None)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=9)))
def test_a_silhouette_gives_its_mask_back(mask):
    assert np.array_equal(encode_silhouette(mask, Rect(3, 4, 3 + mask.shape[1], 4 + mask.shape[0])).mask(), mask)


def test_a_sample_reads_as_it_was_written(tmp_path):
    sample, pixels = random_scene(3)
    write_sample(tmp_path / "deep" / "er", "v1.2 é", sample, pixels)
    (stored,), problems = read_folders([tmp_path, tmp_path / "deep"])
    assert (stored.sample, problems) == (sample, [])
    assert np.array_equal(stored.pixels(), pixels)


def test_the_least_sample_as_windows_saves_it(tmp_path):
    least = {
        "sample_format": 1.0,
        "teacher": "mine",
        "camera": {"width": 8.0, "height": 6, "fov": 90},
        "objects": [{"kind": "démon", "distance": 5, "bearing": 0, "box": [1, 1, 3, 3], "visible": 1}],
    }
    (tmp_path / "a.JSON").write_text(json.dumps(least, indent=2, ensure_ascii=False), "utf-8-sig", newline="\r\n")
    Image.new("RGB", (8, 6)).save(tmp_path / "a.PNG")
    (tmp_path / "result.json").write_text('{"not": "a sample"}')
    (tmp_path / "._a.png").write_text("a resource fork")
    check = Checker(tmp_path).check()
    assert (check.samples, check.kinds, check.problems) == (1, {"démon": 1}, [])
    assert check.wants == ["999 more visible claims", "1,000 more hidden claims"]


@pytest.mark.parametrize("mode", ["P", "RGBA", "L", "LA", "I;16"])
def test_every_sort_of_png_loads(copy_samples, mode):
    folder = copy_samples([0])
    grey = np.tile(np.arange(160, dtype=np.uint8), (100, 1))
    image = Image.fromarray(grey.astype(np.uint16) * 257) if mode == "I;16" else Image.fromarray(grey).convert(mode)
    image.save(folder / "frame0.png")
    (stored,), _ = read_folders([folder])
    assert np.array_equal(stored.pixels(), np.stack([grey] * 3, axis=2))


def edit(change):
    def spoil(path):
        sample = json.loads(path.read_text())
        change(sample)
        path.write_text(json.dumps(sample))

    return spoil


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("{"), "truncated"),
        (lambda path: path.write_text(path.read_text(), "utf-16"), "not UTF-8"),
        (lambda path: path.unlink(), "no JSON file"),
        (lambda path: path.with_suffix(".png").unlink(), "no PNG file"),
        (lambda path: os.truncate(path.with_suffix(".png"), 500), "cannot read the picture"),
        (
            lambda path: Image.new("RGB", (9, 9)).save(path.with_suffix(".png")),
            "9x9, and its JSON file says 160x100",
        ),
        (edit(lambda sample: sample.update(sample_format=2)), "sample_format"),
        (edit(lambda sample: sample.update(teacher="other")), "its teacher is 'other'"),
        (edit(lambda sample: sample.update(rect=[0, 0, 999, 9])), "not a part of the 160x100 screen"),
        (edit(lambda sample: sample["camera"].update(fov=50)), "its camera is 160x100 at 50 degrees"),
        (edit(lambda sample: sample["objects"][1].update(visible=80)), "<= 1.0 - at `$.objects[1].visible`"),
        (edit(lambda sample: sample["objects"][1].update(elevaton=3)), "unknown field `elevaton`"),
        (edit(lambda sample: sample["objects"][1].pop("distance")), "missing required field `distance`"),
        (edit(lambda sample: sample["objects"][1].update(id=0)), "2 objects have the id 0"),
        (edit(lambda sample: sample["objects"][1].update(box=[50, 50, 10, 10])), "not left, top, right, bottom"),
        (edit(lambda sample: sample["objects"][1]["silhouette"].update(runs=[10**12])), "runs count"),
    ],
)
def test_a_bad_sample_is_named_with_its_cause(copy_samples, spoil, cause):
    folder = copy_samples(range(3))
    spoil(folder / "frame1.json")
    check = Checker(folder).check()
    (problem,) = check.problems
    assert check.samples == 2
    assert "frame1." in problem
    assert cause in problem


def test_a_half_written_sample_is_waited_for_and_read_again(copy_samples):
    folder = copy_samples([0])
    (folder / "frame0.json").write_text("{")
    checker = Checker(folder)
    assert checker.check(settle=60).problems == []
    assert len(checker.check().problems) == 1
    copy_samples([0])
    assert (checker.check().samples, checker.check().problems) == (1, [])
