from importlib.util import find_spec

import numpy as np
import pytest

from tests.core.profiles.devices import RANDOM, display, printer
from tests.helpers import SHARED, needs_shared
from truewhite.color.difference import delta_e76, delta_e2000
from truewhite.color.grid import interpolator, nodes_of
from truewhite.errors import TruewhiteError
from truewhite.profiles.blend import Blend
from truewhite.profiles.fitting import fit
from truewhite.profiles.folds import far_apart, held_out
from truewhite.profiles.gaussian_process import GaussianProcess
from truewhite.profiles.inverse import inverted
from truewhite.profiles.patches import Patches, read_patches
from truewhite.profiles.physical import compress_chroma, expand_chroma
from truewhite.profiles.regression import REGRESSIONS

GRID = nodes_of(4)


def patches(rgb, lab):
    return Patches([f"P{number}" for number in range(len(rgb))], rgb, lab, "output")


def test_srgb_is_learnt_from_64_patches_without_being_told():
    assert delta_e76(Blend(GRID, display(GRID))(RANDOM), display(RANDOM)).mean() < 0.05


def test_the_cross_validated_error_is_near_the_true_one():
    rgb = np.random.default_rng(2).random((80, 3))
    found = fit(patches(rgb, printer(rgb) + np.random.default_rng(3).normal(0, 0.5, (80, 3))))
    noisy = printer(RANDOM) + np.random.default_rng(4).normal(0, 0.5, RANDOM.shape)
    reported = delta_e2000(found.predicted, found.patches.lab).mean()
    assert reported == pytest.approx(delta_e2000(found.model(RANDOM), noisy).mean(), rel=0.25)
    assert not found.misread


def test_repeats_of_a_patch_are_held_out_together():
    def nearest(inputs, outputs):
        return lambda asked: outputs[np.square(asked[:, None] - inputs).sum(axis=2).argmin(axis=1)]

    twice = np.vstack([GRID, GRID])
    assert np.abs(held_out(nearest, twice, twice) - twice).max(axis=1).min() > 0.3


def test_leaving_one_out_needs_no_new_process():
    groups, weights, targets = np.arange(3), np.array([2, 1, 3, 0.01]), printer(RANDOM[:20])
    errors = GaussianProcess(RANDOM[:20], targets, groups, weights).left_out_errors
    others = GaussianProcess(RANDOM[1:20], targets[1:], groups, weights)
    assert errors[0] == pytest.approx(targets[0] - others(RANDOM[:1])[0])
    assert expand_chroma(compress_chroma(targets)) == pytest.approx(targets)


@pytest.mark.parametrize("name", REGRESSIONS)
def test_each_regression_gains_from_more_patches(name):
    errors = [
        delta_e76(REGRESSIONS[name](grid, printer(grid))(RANDOM), printer(RANDOM)).mean()
        for grid in map(nodes_of, (3, 6))
    ]
    assert errors[1] < min(1.2, errors[0] / 2)


@pytest.mark.skipif(not find_spec("torch"), reason="the train extra is not installed")
def test_both_stages_of_cor_wgan_learn():
    from truewhite.training.cor_wgan import CorWgan

    network = CorWgan(GRID, display(GRID), rounds=(30, 250, 300))
    before, after = (
        delta_e76(model(GRID), display(GRID)).mean() for model in (network.uncorrected(), network.corrected())
    )
    assert after < before < 20


def test_swapped_patches_are_named_and_left_out():
    lab = printer(GRID)
    lab[[21, 40]] = lab[[40, 21]]
    found = fit(patches(GRID, lab))
    assert {(each.name, each.is_left_out) for each in found.misread} == {("P21", True), ("P40", True)}
    assert delta_e2000(found.model(RANDOM), printer(RANDOM)).mean() < 0.5
    assert len(fit(patches(GRID, lab), keeps_all=True).patches.names) == 64


@pytest.mark.parametrize(
    ("rgb", "lab", "cause"),
    [
        (np.vstack([nodes_of(2)] * 5), None, "8 different patches"),
        (np.linspace(0, 1, 30)[:, None].repeat(3, axis=1), None, "one line or plane"),
        (RANDOM[:40] * [1, 1, 0], None, "one line or plane"),
        (GRID, np.ones((64, 3)), "one line or plane"),
        (GRID, printer(RANDOM[:64]), "same order"),
    ],
)
def test_patches_that_cannot_make_a_profile_are_refused(rgb, lab, cause):
    with pytest.raises(TruewhiteError, match=cause):
        fit(patches(rgb, printer(rgb) if lab is None else lab))


def test_the_inverse_finds_what_can_be_made_and_keeps_the_hue_of_the_rest():
    assert inverted(printer, printer(RANDOM)) == pytest.approx(RANDOM, abs=2e-3)
    hues = np.linspace(-3, 3, 60)
    made = printer(
        inverted(printer, np.column_stack([np.full(60, 55), 110 * np.cos(hues), 110 * np.sin(hues)]))
    )
    turns = np.angle((made[:, 1] + 1j * made[:, 2]) * np.exp(-1j * hues), deg=True)
    assert np.abs(turns).max() < 12 and np.hypot(made[:, 1], made[:, 2]).min() > 20


def test_a_table_is_exact_for_straight_lines_at_any_length():
    values = np.random.default_rng(0).uniform(-0.1, 1.1, (40_000, 3))
    assert np.abs(interpolator(nodes_of(9) * [1, 2, 3])(values) - values.clip(0, 1) * [1, 2, 3]).max() < 1e-4


@needs_shared
@pytest.mark.parametrize(
    ("name", "limit"),
    [("printer_rgb_2871_spectral.txt", 1.1), ("scanner_epson_v850_2871_flare_corrected.txt", 0.8)],
)
def test_real_devices_from_64_patches(name, limit):
    real = read_patches(SHARED / "devices" / name)
    few = far_apart(real.rgb, 64, first=real.rgb.sum(axis=1).argmax())
    found = fit(patches(real.rgb[few], real.lab[few]))
    assert delta_e2000(found.model(real.rgb), real.lab).mean() < limit and not found.misread
