"""The plug-in in real GIMP windows, driven by keys."""

import time

import numpy as np
import pytest
import tifffile

from tests.editors import NEW, OLD
from tests.helpers import SAMPLES
from tests.hosts.gimp.driving import soon, started


def opened(gimp):
    (gimp.home / "a.jpg").write_bytes((SAMPLES / "astronaut_fluorescent.jpg").read_bytes())
    gimp("image = load('a.jpg')\nshow(image)")
    gimp.focus("512x512")
    return pixels(gimp)


def pixels(gimp):
    gimp("export(image, 'b.tif')")
    return tifffile.imread(gimp.home / "b.tif")[..., :3].astype(int)


@pytest.mark.parametrize("release", [OLD, NEW])
def test_each_run_is_one_step_to_undo(release, tmp_path):
    with started(release, tmp_path, has_window=True) as gimp:
        original = opened(gimp)
        gimp("assert not balance(image)")
        first = pixels(gimp)
        gimp("select(image, 0, 0, 99, 99)\nassert not balance(image, grey=True)")
        assert np.abs(first - original).mean() > 3 and np.abs(pixels(gimp) - first).mean() > 1
        gimp.focus("512x512")
        gimp.keys("ctrl+z")
        soon(lambda: np.array_equal(pixels(gimp), first))
        gimp.focus("512x512")
        gimp.keys("ctrl+z ctrl+z")  # the selection, and the first run
        soon(lambda: np.array_equal(pixels(gimp), original))


def test_the_dialog_previews_cancels_and_remembers(tmp_path):
    def count():
        return len(gimp("result = filters(layers(image)[0])"))

    def press(keys):
        gimp.focus("^Auto Color Constancy$")
        gimp.keys(keys)

    def focus_image():
        """By its id: a search by name fails if the closing dialog's windows vanish under it."""
        gimp.xdotool(f"windowactivate --sync {image_window} sleep 1")

    def open_dialog():
        focus_image()
        gimp.keys("F7")
        gimp.focus("^Auto Color Constancy$")
        soon(count)

    with started(NEW, tmp_path, has_window=True) as gimp:
        original = opened(gimp)
        gimp.xdotool("getactivewindow > window")
        image_window = int((tmp_path / "window").read_text())
        open_dialog()
        full = pixels(gimp)
        assert np.abs(full - original).mean() > 3
        press("Escape")
        soon(lambda: count() == 0)

        open_dialog()
        press("alt+n ctrl+a period 5 Tab")
        soon(lambda: 0.3 < np.abs(pixels(gimp) - original).mean() / np.abs(full - original).mean() < 0.7)
        half = pixels(gimp)
        press("alt+o")
        time.sleep(2)
        assert np.array_equal(pixels(gimp), half)
        focus_image()
        gimp.keys("ctrl+z")
        soon(lambda: count() == 0)

        open_dialog()
        soon(lambda: np.array_equal(pixels(gimp), half))
        assert "Traceback" not in gimp.log
