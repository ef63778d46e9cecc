import hashlib
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import truewhite
from scripts.simulate import camera_light, digitize, mosaic, on_sensor, save_dng
from tests.helpers import SAMPLES, files_in, run, scene
from truewhite.estimation import chroma
from truewhite.estimation.model_files import shipped_model
from truewhite.labelled.sets import read_set

torch = pytest.importorskip("torch", reason="the `train` extra is not installed")

from truewhite.training import histograms, loop, network, photos, rendered, sensor  # noqa: E402

OFFSET = np.array([1.25, 1, 1])  # of a body from its matrix, as the labels tell it


def write_set(folder, seeds):
    folder.mkdir(exist_ok=True)
    rows = ["name,r,g,b"]
    for seed in seeds:
        light = camera_light(3000 + 997 * seed % 4000)
        save_dng(folder / f"{seed}.dng", digitize(mosaic(on_sensor(scene(128, 128, seed), light))))
        rows.append(f"{seed},{','.join(map(str, light * OFFSET))}")
    (folder / "lights.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    return list(read_set(write_set(tmp_path_factory.mktemp("set"), range(6))))


def test_a_histogram_keeps_the_mean_of_its_points():
    torch.manual_seed(0)
    places, weights = torch.rand(4, 2, 100) - 0.5, torch.rand(4, 3, 100)
    expected = weights @ places.mT / weights.sum(2, keepdim=True)
    assert torch.allclose(histograms.histogram(places, weights) @ histograms.NODES, expected, atol=1e-5)


def test_histograms_ignore_exposure_and_orientation():
    torch.manual_seed(0)
    rgb, usable = torch.rand(2, 3, 64, 64) + 0.05, (torch.rand(2, 1, 64, 64) > 0.1).float()
    plain = histograms.histograms(rgb, usable)
    for turn in (lambda x: x.flip(3), lambda x: x.mT):
        assert torch.allclose(
            histograms.histograms(turn(rgb).contiguous() / 50, turn(usable)), plain, atol=0.01
        )


@pytest.mark.parametrize("make", [sensor.sensor_batch, rendered.rendered_batch])
def test_a_batch_is_labelled_with_the_light_that_it_shows(labelled, make):
    torch.manual_seed(0)
    grey = [replace(p, sample=replace(p.sample, rgb=p.sample.rgb[..., 1:2] * p.light)) for p in labelled]
    batch = make(photos.gather(grey), 128)
    shown = batch.rgb.flatten(2).median(2).values.clamp(min=1e-6).numpy()
    truth = chroma.to_chroma(batch.light.numpy())
    assert np.median(np.linalg.norm(chroma.to_chroma(shown) - truth, axis=1)) < 0.04
    assert truth[:, 0].std() > 0.2


def test_a_resumed_run_ends_like_an_unbroken_one(labelled, tmp_path, monkeypatch):
    ends, steps = [], []
    monkeypatch.setattr(loop, "_SAVE_EVERY", 0)
    monkeypatch.setattr(network, "BATCH", 8)
    monkeypatch.setattr(loop, "export", lambda trained, *rest: ends.append(trained.state_dict()))

    def interrupt(step, error):
        if step == 3:
            raise KeyboardInterrupt

    recipe, output = loop.Recipe("sensor", steps=5), tmp_path / "m.onnx"
    loop.train(labelled, recipe, output)
    with pytest.raises(KeyboardInterrupt):
        loop.train(labelled, recipe, output, progress=interrupt)
    with pytest.raises(truewhite.TruewhiteError, match="other photos or options"):
        loop.train(labelled[1:], recipe, output)
    loop.train(labelled, recipe, output, progress=lambda step, error: steps.append(step))
    loop.train(labelled, replace(recipe, seed=1), output)

    unbroken, resumed, reseeded = ends
    assert (steps, files_in(tmp_path)) == ([3, 4, 5], [])
    assert all(torch.equal(unbroken[name], resumed[name]) for name in unbroken)
    assert not all(torch.equal(unbroken[name], reseeded[name]) for name in unbroken)


@pytest.mark.parametrize("case", ["moved", "saved by 0.4.0"])
def test_fine_tuning_resumes(labelled, tmp_path, monkeypatch, case):
    monkeypatch.setattr(loop, "_SAVE_EVERY", 0)
    monkeypatch.setattr(loop, "export", lambda *_: None)
    start, saved = shipped_model("luminance-table"), tmp_path / "m.onnx.checkpoint"

    def train(**options):
        return truewhite.train("set", tmp_path / "m.onnx", method="luminance-table", steps=4, **options)

    def interrupt(step, steps, error):
        if step == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr("truewhite.labelled.sets.read_set", lambda path, with_thumbnails: labelled)
    with pytest.raises(KeyboardInterrupt):
        train(on_step=interrupt)
    with pytest.raises(truewhite.TruewhiteError, match="other photos or options"):
        train(seed=1)
    if case == "moved":
        shutil.copy(start, tmp_path)
        monkeypatch.setattr("truewhite.api.training.shipped_model", lambda kind: tmp_path / start.name)
    else:
        text = f"{{'kind': 'luminance-table', 'steps': 4, 'seed': 0, 'start': {start!r}}}"
        run_hash = hashlib.sha256(text.encode() + photos.gather(labelled).lights.numpy().tobytes())
        with np.load(saved) as archive:
            arrays = dict(archive)
        with saved.open("wb") as file:
            np.savez(file, **arrays | {"run": run_hash.hexdigest()})
    heard = []
    train(on_step=lambda step, steps, error: heard.append(step))
    assert (heard, saved.exists()) == ([3, 4], False)


def test_a_users_photos_give_a_model_that_knows_their_camera(tmp_path):
    own, unseen = write_set(tmp_path / "own", range(8)), write_set(tmp_path / "unseen", range(8, 14))
    model = tmp_path / "mine.onnx"
    result = run("train", own, "-o", model, "--steps", 40)
    assert (result.returncode, result.stderr.splitlines()[0]) == (
        0,
        "fine-tuning the sensor model on 8 photos",
    )
    assert "step 40 of 40" in result.stderr
    assert b".py" not in model.read_bytes()  # no paths of this machine

    shipped, tuned = (
        json.loads(run("evaluate", unseen, "--json", *options).stdout.splitlines()[-1])["mean"]
        for options in ([], ["--model", model])
    )
    assert tuned < shipped / 2
    jpeg = SAMPLES / "astronaut_fluorescent.jpg"
    assert truewhite.estimate(jpeg, model=model) == truewhite.estimate(jpeg)

    assert run("train", own, "-o", model).returncode == 1
    assert run("train", own, "-o", own / "0.dng", "--overwrite").returncode == 2
