"""What `train` does before it needs torch."""

import sys

import pytest

import truewhite
from tests.helpers import ROOT, files_in

SET = ROOT / "sample_data/lights.csv"


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(truewhite.TruewhiteError, match=r"^training needs more packages.*\[train\]'$"):
        truewhite.train(SET, tmp_path / "m.onnx")


@pytest.mark.parametrize(
    "wrong",
    [
        {"sets": []},
        {"output": "m.txt"},
        {"output": "folder.onnx", "overwrite": True},
        {"method": "grey-world"},
        {"variants": "sobel"},
        {"variants": None},
        {"kind": "raw"},
        {"kind": "sensor", "method": "shufflenet"},
        {"method": "shufflenet", "variants": ["no-eca"], "fine_tune": True},
        {"fine_tune": "no"},
        {"steps": 0},
        {"steps": 1.5},
        {"seed": -1},
        {"on_step": "print"},
    ],
    ids=str,
)
def test_a_wrong_argument_is_a_usage_error(tmp_path, monkeypatch, wrong):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.onnx").mkdir()
    with pytest.raises(truewhite.UsageError):
        truewhite.train(**{"sets": SET, "output": "m.onnx", "steps": 1} | wrong)
    assert files_in(tmp_path) == []
