import re
import subprocess
import sys

import numpy as np
import pytest

import truewhite
from scripts.make_samples import LIGHTS
from tests.helpers import ROOT, SAMPLES, files_in
from truewhite.color.difference import angular_error


@pytest.mark.parametrize("name", LIGHTS)
def test_most_of_each_samples_cast_is_found(name):
    temperature, tint = LIGHTS[name]
    truth = truewhite.estimate(SAMPLES / name, temperature=temperature, tint=tint).illuminant
    found, left = (
        truewhite.estimate(SAMPLES / name, method=method).illuminant for method in ("auto", "as-shot")
    )
    assert angular_error(found, truth) < 0.6 * angular_error(left, truth)


def test_workers_give_the_same_estimates():
    results = truewhite.estimate_files(SAMPLES)
    assert [result.path.name for result in results] == sorted(LIGHTS)
    assert [result.estimate for result in results] == [truewhite.estimate(result.path) for result in results]


def test_the_manuals_example_runs_as_a_script(tmp_path):
    (tmp_path / "sample_images").symlink_to(SAMPLES)
    (tmp_path / "example.py").write_text(
        re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)[1]
    )
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, check=True, capture_output=True)
    assert len(files_in(tmp_path / "corrected")) == 3


@pytest.mark.parametrize(
    "array", [np.ones((4, 4)), np.ones((4, 4, 2)), np.ones((0, 4, 3)), np.ones((4, 4, 3), int)]
)
def test_an_array_that_is_no_picture(array):
    for call in (truewhite.estimate, truewhite.correct):
        with pytest.raises(truewhite.UsageError):
            call(array)


def test_a_missing_file_is_named():
    with pytest.raises(truewhite.TruewhiteError, match=r"missing\.jpg: No such file"):
        truewhite.estimate("missing.jpg")
