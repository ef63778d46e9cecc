"""truewhite compare"""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from scripts.simulate import with_cast
from tests.helpers import encoded, run
from truewhite.color.difference import delta_e76, delta_e2000
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D50, xyz_to_lab


def swatch(path, color, kelvin, exposure=1):
    """Woven cloth beside a grey card."""
    cloth = np.array(color) * np.random.default_rng(kelvin).uniform(0.8, 1.2, (200, 300, 1))
    cloth[:, :60] = 0.18
    Image.fromarray(encoded(exposure * with_cast(cloth, kelvin))).save(path)
    return path


def test_compare_sees_the_dye_and_not_the_light(tmp_path):
    dye, other = (0.3, 0.12, 0.1), (0.3, 0.14, 0.1)
    standard = swatch(tmp_path / "a.png", dye, 6500)
    options = ["--grey", "5,5,40,150", "--region", "80,0,200,200", "--json"]
    same = run("compare", standard, swatch(tmp_path / "b.png", dye, 3800, 0.6), *options)
    assert same.returncode == 0 and json.loads(same.stdout)["de2000"] < 0.5
    off = run(
        "compare",
        standard,
        swatch(tmp_path / "c.png", other, 3800, 0.6),
        *options,
        "--heat-map",
        tmp_path / "heat.png",
    )
    truth = [xyz_to_lab(SRGB.to_xyz(D50) @ each) for each in (dye, other)]
    assert off.returncode == 1 and cv2.imread(str(tmp_path / "heat.png")).std() > 10
    assert [json.loads(off.stdout)[key] for key in ("de76", "de2000")] == pytest.approx(
        np.array([delta_e76(*truth), delta_e2000(*truth)]), rel=0.15
    )
    assert run("compare", standard, tmp_path / "c.png", *options, "--tolerance", 9).returncode == 0
    assert run("compare", standard, standard, "--region", "0,0,999,9").returncode == 2


def test_whole_photos_are_compared_place_by_place(tmp_path):
    halves = np.full((100, 200, 3), (0.3, 0.1, 0.1))
    halves[:, 100:] = 0.1, 0.3, 0.1
    for name, linear in (("a.png", halves), ("b.png", halves[:, ::-1]), ("c.png", 0.5 * halves)):
        Image.fromarray(encoded(linear)).save(tmp_path / name)

    def status(name, *options):
        return run("compare", tmp_path / "a.png", tmp_path / name, "--method", "as-shot", *options).returncode

    assert [status("a.png"), status("b.png"), status("c.png"), status("c.png", "--ignore-lightness")] == [
        0,
        1,
        1,
        0,
    ]
