import numpy as np
import pytest
import skimage.data
from PIL import Image

import truewhite
from tests.core.correction.test_mixing import correction_with
from tests.helpers import decoded, encoded, run, still_life
from truewhite.estimation import chroma
from truewhite.estimation.sample import THUMBNAIL

torch = pytest.importorskip("torch", reason="the `train` extra is not installed")

from truewhite.training.scene import colors, photos  # noqa: E402
from truewhite.training.scene.backbone import Backbone  # noqa: E402


def tensor(array):
    return torch.tensor(np.array(array), dtype=torch.float32)[None]


@pytest.mark.parametrize("seed", range(4))
def test_training_corrects_as_apply_does(seed):
    correction, linear = correction_with(seed, veil=0.05), (2 * still_life(seed)).clip(0, 1)
    light = chroma.to_chroma(chroma.to_working_space(correction.info) @ correction.light)
    mixing = correction.mixing
    found = colors.corrected(
        tensor(linear.transpose(2, 0, 1)), *map(tensor, (light, mixing.matrix, mixing.veil))
    )
    assert np.allclose(found[0].permute(1, 2, 0), truewhite.apply(linear, correction).clip(0, 1), atol=1e-4)


def test_a_batch_is_labelled_with_the_cast_that_it_shows():
    torch.manual_seed(0)
    grey = np.linspace(60, 160, THUMBNAIL).astype(np.uint8)[:, None, None] * np.ones((THUMBNAIL, 3), np.uint8)
    batch = photos.scene_batch(photos.views_of([photos.TrainingPhoto(grey)], Backbone()), None, 200)
    seen = colors.cast_between(batch.shown, colors.luminance(batch.shown).expand(-1, 3, -1, -1))
    has_cast = batch.has_cast == 1
    assert 0.4 < has_cast.float().mean() < 0.7
    assert (seen - batch.light)[has_cast].norm(dim=1).median() < 0.01 < seen[has_cast].norm(dim=1).min()
    assert batch.light[batch.has_cast == 0].abs().max() < 0.02


def test_a_folder_of_good_photos_teaches_a_look(tmp_path):
    """A photographer's pictures are all warm, and are meant to be."""
    (folder := tmp_path / "good").mkdir()
    warm = encoded(decoded(skimage.data.astronaut()) * (1, 0.7, 0.42))
    for number in range(3):
        Image.fromarray(warm[30 * number :]).save(folder / f"{number}.jpg")
    (folder / "broken.png").write_text("no picture")
    own = tmp_path / "own.onnx"
    # In a fresh Python, as nothing may be printed while it shuts down either.
    result = run("train", folder, "--kind", "rendered", "--steps", 20, "-o", own, is_fresh=True)
    assert "fine-tuning the scene model on 3 photos" in result.stderr
    assert result.stderr.endswith(f"wrote {own}\n")
    assert result.returncode == 1 and "broken.png" in result.stderr
    before, after = (truewhite.estimate(warm[:, 40:], model=model) for model in (None, own))
    assert after.model.startswith("scene ") and after.model != before.model
    assert np.ptp(after.illuminant) < 0.7 * np.ptp(before.illuminant)
