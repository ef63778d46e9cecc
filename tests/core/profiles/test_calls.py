"""fit_profile, Profile, to_lab and compare, from Python."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile

import truewhite
from scripts.simulate import with_cast
from tests.core.profiles.devices import RANDOM, display
from tests.helpers import ROOT, encoded
from truewhite import Profile, UsageError, compare, fit_profile, to_lab
from truewhite.color.difference import delta_e76
from truewhite.color.grid import nodes_of

CHART, PRINTER = ROOT / "sample_data/chart.dng", ROOT / "sample_data/printer.csv"
PATCHES = nodes_of(3), display(nodes_of(3))
PICTURE = np.rint(65535 * RANDOM).astype(np.uint16).reshape(20, 20, 3)


@pytest.fixture(scope="module")
def srgb():
    return fit_profile((255 * nodes_of(4), display(nodes_of(4))), method="matrix", device="display")


def test_a_profile_from_arrays_predicts_checks_and_saves(srgb, tmp_path):
    assert delta_e76(srgb.predict(RANDOM), display(RANDOM)).max() < 0.2
    srgb.save(tmp_path / "a.icc")
    loaded, wrong = Profile.load(tmp_path / "a.icc"), display(RANDOM)
    wrong[6, 0] += 5
    errors = loaded.check((RANDOM, wrong))
    assert [*errors.worst(1)] == ["number 7"] and errors.de76[6] == pytest.approx(5, abs=0.2)
    loaded.save(tmp_path / "b.icc")
    assert (tmp_path / "b.icc").read_bytes() == loaded.data
    with pytest.raises(UsageError, match="made from measurements"):
        loaded.save(tmp_path / "b.cube")
    with pytest.raises(truewhite.TruewhiteError, match="exists"):
        srgb.save(tmp_path / "a.icc")


def test_an_array_is_converted_as_its_file_is_and_stays_as_it_was(srgb, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", PICTURE)
    picture = PICTURE.copy()
    srgb.apply(tmp_path / "a.tif", tmp_path / "b.tif", space="prophoto")
    assert (srgb.apply(picture, space="prophoto").pixels == tifffile.imread(tmp_path / "b.tif")).all()
    assert srgb.apply(picture, to_device=True).pixels / 65535 == pytest.approx(PICTURE / 65535, abs=0.03)
    assert (picture == PICTURE).all()


@pytest.mark.parametrize(("bits", "limit"), [(16, 0.2), (8, 1)])
def test_lab_comes_in_its_own_units(srgb, bits, limit):
    with_alpha = np.dstack([PICTURE, PICTURE[..., 0]])
    for profile in (None, srgb):
        pixels = to_lab(with_alpha, profile=profile, bits=bits).pixels.reshape(-1, 4)
        assert delta_e76(pixels[:, :3], display(RANDOM)).max() < limit
        assert pixels[:, 3] == pytest.approx(RANDOM[:, 0], abs=0.003)


def test_a_chart_in_memory_keeps_its_camera():
    photo = truewhite.read(CHART)
    profile = fit_profile(photo)
    assert profile.apply(photo).notes == () and profile.check(CHART).notes == ()
    with pytest.raises(truewhite.TruewhiteError, match="made from a RAW file"):
        profile.apply(encoded(PICTURE / 65535))


def test_arrays_are_compared_by_their_grey():
    cloth = np.full((60, 90, 3), (0.3, 0.12, 0.1))
    cloth[:, :30] = 0.18
    shots, region = (cloth, 0.6 * with_cast(cloth, 3800)), (40, 0, 50, 60)
    assert compare(*shots, region=region, grey=(0, 0, 25, 60)).de2000 < 0.1
    unbalanced = compare(*shots)
    assert (
        not unbalanced.passes and unbalanced.differences.shape == (32, 48) and "--grey" in unbalanced.notes[0]
    )
    with pytest.raises(truewhite.TruewhiteError, match="A and B differ in shape"):
        compare(cloth, cloth[:20])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda _: fit_profile(PATCHES, method="best"), "unknown method"),
        (lambda _: fit_profile(PATCHES, device="input"), "unknown device"),
        (lambda _: fit_profile(PATCHES, full_scale=0), "above 0"),
        (lambda _: fit_profile(PATCHES, keep_all="no"), "True or False"),
        (lambda _: fit_profile(PATCHES, reference=3), "must be a path"),
        (lambda _: fit_profile(PATCHES, ["a.icc", "a.txt"]), "must end in"),
        (lambda _: fit_profile(PATCHES[:1]), "two arrays"),
        (lambda _: fit_profile((RANDOM, PATCHES[1])), "400 device values, but 27"),
        (lambda _: fit_profile((RANDOM, np.nan * RANDOM)), "finite"),
        (lambda _: fit_profile(PRINTER, method="matrix"), "printer"),
        (lambda _: Profile.load(None), "must be a path"),
        (lambda profile: profile.predict([1, 1, 1]), "shape"),
        (lambda profile: profile.check(PATCHES, plot="a.gif"), "must end in"),
        (lambda profile: profile.apply(PICTURE, space="cmyk"), "unknown space"),
        (lambda profile: profile.apply(PICTURE, intent="absolute"), "unknown intent"),
        (lambda profile: profile.apply(PICTURE, "a.tif"), "needs the photo's file"),
        (lambda _: to_lab(PICTURE, bits=12), "16 or 8"),
        (lambda _: to_lab(PICTURE, exposure=99), "exposure"),
        (lambda _: to_lab(PICTURE, series="lock"), "no option"),
        (lambda _: compare(PICTURE, PICTURE, tolerance=np.nan), "tolerance"),
        (lambda _: compare(PICTURE, PICTURE, region=(0, 0, 0, 5)), "region"),
        (lambda _: compare(PICTURE, PICTURE, grey_b=(0, 0, 5, 5)), "needs --grey"),
    ],
)
def test_a_wrong_argument_is_a_usage_error(srgb, tmp_path, monkeypatch, call, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=cause):
        call(srgb)
    assert not any(Path().iterdir())


def test_torch_is_needed_only_for_cor_wgan():
    script = f"""
import sys; sys.modules["torch"] = None
import truewhite
truewhite.fit_profile({str(CHART)!r})
print("fitted")
truewhite.fit_profile({str(CHART)!r}, method="cor-wgan")
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "fitted\n" and "cor-wgan needs more packages" in result.stderr
