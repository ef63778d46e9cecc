from dataclasses import replace

import numpy as np
import pytest

import truewhite
from tests.core.training.test_training import write_set
from tests.helpers import run, scene
from truewhite.color.difference import angular_error
from truewhite.color.spaces import SRGB
from truewhite.estimation.chroma import COLUMNS, MEAN_CAMERA, ROWS
from truewhite.estimation.methods import VARIANTS
from truewhite.estimation.model import SHIPPED
from truewhite.labelled.sets import read_set

torch = pytest.importorskip("torch", reason="the `train` extra is not installed")

from truewhite.training import export, loop, luminance_table, photos, sensor, stopping  # noqa: E402


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("set"), range(20))


@pytest.fixture(scope="module")
def labelled(folder):
    return list(read_set(folder))


@pytest.mark.parametrize(
    ("kind", "variant"), [(kind, v) for kind in VARIANTS for v in (None, *VARIANTS[kind])]
)
def test_each_variant_learns_from_a_batch(labelled, kind, variant):
    torch.manual_seed(0)
    network, batch = loop.LEARNERS[kind]((variant,)), sensor.sensor_batch(photos.gather(labelled), 8)
    if kind == "luminance-table":
        network.prepare(lambda count: batch)
    optimizer, losses = network.optimizer(), []
    for _ in range(8):
        torch.manual_seed(0)
        network.zero_grad()
        [(loss, _)] = network.losses(lambda count: batch)
        loss.backward()
        optimizer.step(0.1)
        losses.append(loss.item())
    assert losses[-1] < losses[0]


def test_the_tables_correlation_is_the_mean_over_corrected_pixels():
    torch.manual_seed(0)
    network, rgb = luminance_table.LuminanceTable(), torch.rand(1, 3, 8, 8) + 0.5
    network.table.data.normal_()
    usable = torch.ones(1, 1, 8, 8)
    found, counts = (
        network._likelihood(rgb, usable).view(ROWS, COLUMNS),
        luminance_table._counts(rgb, usable, rgb),
    )
    assert counts.sum().item() == pytest.approx(1, abs=1e-4)
    for row, column in ((0, 0), (18, 27), (31, 5)):
        expected = (counts[0].roll((-row, -column), (1, 2)) * network.table).sum()
        assert found[row, column].item() == pytest.approx(expected.item(), abs=1e-5)


def test_the_network_sees_luminance_only():
    torch.manual_seed(0)
    network, rgb = loop.LEARNERS["luminance-net"](()).eval(), torch.rand(2, 3, 64, 64) + 0.3
    tinted = rgb + 0.2 * torch.tensor([0.7152, -0.2126, 0]).view(3, 1, 1)
    first, second = (network(x, torch.ones(2, 1, 64, 64), torch.ones(2)) for x in (rgb, tinted))
    assert torch.allclose(first, second, atol=1e-6)


@pytest.mark.parametrize("kind", VARIANTS)
def test_a_shipped_model_can_be_fine_tuned(kind):
    network, picture = loop.LEARNERS[kind](()).eval(), scene(64, 64) * [1.2, 1, 0.7]
    export.load_weights(network, SHIPPED[kind])
    to_working = MEAN_CAMERA @ SRGB.to_xyz()
    rgb = torch.tensor(picture @ to_working.T, dtype=torch.float32).permute(2, 0, 1)[None]
    with torch.no_grad():
        light = network(rgb, torch.ones(1, 1, 64, 64), torch.ones(1))[0].numpy().ravel()
    assert angular_error(to_working @ truewhite.estimate(picture, method=kind).illuminant, light) < 0.05


def test_early_stopping_ends_a_run_and_keeps_its_best_weights(labelled):
    kept, aside = stopping.set_aside([replace(photo, camera="one") for photo in 5 * labelled])
    assert [int(photo.name) for photo in aside] == [*range(10, 20)] and len(kept) == 90
    assert stopping.set_aside(labelled) == (labelled, [])
    network = loop.LEARNERS["luminance-net"](())
    stopper, best = stopping.EarlyStopping(network, aside), network.head[-1].bias.detach().clone()
    assert not stopper.should_stop()
    network.head[-1].bias.data -= 5
    assert [stopper.should_stop() for _ in range(6)] == [False] * 5 + [True]
    stopper.restore_best()
    assert torch.equal(network.head[-1].bias, best)


def test_a_model_with_every_option_takes_a_burst(folder, tmp_path):
    options = [f"--variant={name}" for name in ("sobel", "coordinates", "highlights", "matching", "frames")]
    model = tmp_path / "m.onnx"
    assert (
        run("train", folder, "--method", "luminance-net", *options, "--steps", 3, "-o", model).returncode == 0
    )
    frames = [folder / f"{number}.dng" for number in range(3)]
    alone = truewhite.estimate(frames[0], method="luminance-net", model=model)
    assert (
        truewhite.estimate_frames(frames[:1] * 3, model) == alone != truewhite.estimate_frames(frames, model)
    )
    assert np.isfinite(alone.temperature)
    assert "has no variant" in run("train", folder, "--variant", "sobel", "-o", tmp_path / "n.onnx").stderr
