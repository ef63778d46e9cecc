"""A new estimator or file type needs only its own file and one line in a table."""

import numpy as np
import pytest

import truewhite
from tests.helpers import WARM, warm
from truewhite.estimation.methods import METHODS, Method
from truewhite.formats.file_types import FILE_TYPES, FileType

ESTIMATOR = """
def estimate(sample):
    assert sample.usable.shape == (16, 16)
    return sample.rgb[0, 0]
"""
FILE_TYPE = """
import numpy as np
from truewhite.color.spaces import SRGB
from truewhite.formats.picture import Picture, space_encoding

def read(source):
    pixels = np.frombuffer(source.data[3:], np.uint8).reshape(-1, 128, 3)
    return Picture(pixels.copy(), space_encoding(SRGB), 255)

def rewrite(source, out, recolor, record):
    recolor(picture := read(source))
    out.write(b"RGB" + picture.pixels.tobytes())
    return []
"""


def test_a_new_estimator(tmp_path, monkeypatch):
    (tmp_path / "corner.py").write_text(ESTIMATOR)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(METHODS, "corner", Method("Corner", "corner:estimate", sample_side=16))
    assert truewhite.estimate(warm(np.uint16), method="corner").temperature == pytest.approx(4000, abs=5)


def test_a_new_file_type(tmp_path, monkeypatch):
    (tmp_path / "plain_rgb.py").write_text(FILE_TYPE)
    (photo := tmp_path / "a.rgb").write_bytes(b"RGB" + warm().tobytes())
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(FILE_TYPES, "rgb", FileType("plain_rgb", "rgb", b"RGB"))
    assert truewhite.correct_to_bytes(photo, **WARM)[3:] == truewhite.correct(warm(), **WARM).tobytes()


def test_scripts_can_still_pick_a_method_by_its_number():
    released = "auto as-shot grey-world white-patch shades-of-grey grey-edge grey-edge-2 grayness-index chart"
    assert list(METHODS)[:12] == [*released.split(), "luminance-table", "luminance-net", "shufflenet"]
    assert (
        list(truewhite.MENU)[:3] == ["auto", "as-shot", "chart"] and truewhite.MENU.keys() == METHODS.keys()
    )
