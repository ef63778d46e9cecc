import numpy as np
import pytest
from PIL import Image

import truewhite
from scripts.simulate import with_cast
from tests.helpers import LIGHT, SAMPLES, WARM, dng, encoded, files_in, run, still_life
from truewhite.color.difference import angular_error
from truewhite.color.spaces import PROPHOTO
from truewhite.estimation.methods import VARIANTS
from truewhite.estimation.model import SHIPPED
from truewhite.formats.icc import write_profile


@pytest.mark.parametrize("method", ["luminance-table", "shufflenet"])
def test_the_shipped_models_find_the_light_of_sensor_data_and_of_pictures(method, tmp_path):
    cast, raws, pictures = with_cast(np.ones(3), **WARM), [], []
    for seed in range(6):
        raws.append(truewhite.estimate(dng(tmp_path / f"{seed}.dng", still_life(seed)), method=method))
        pictures.append(truewhite.estimate(with_cast(still_life(seed), **WARM), method=method))
    assert {found.method for found in raws + pictures} == {method}
    assert angular_error([found.illuminant for found in raws], LIGHT).mean() < 4
    assert (
        angular_error([found.illuminant for found in pictures], cast).mean()
        < angular_error(cast, [1] * 3) / 3
    )


@pytest.mark.parametrize("method", VARIANTS)
def test_exposure_and_profile_do_not_matter(method, tmp_path):
    linear = 0.6 * with_cast(still_life(0), **WARM)
    Image.fromarray(encoded(linear, space=PROPHOTO)).save(
        tmp_path / "a.png", icc_profile=write_profile(PROPHOTO)
    )
    expected = truewhite.estimate(linear, method=method).xy
    for other in (linear / 4, tmp_path / "a.png"):
        assert truewhite.estimate(other, method=method).xy == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize("method", VARIANTS)
@pytest.mark.parametrize("shape", [(1, 1), (3, 900)])
def test_a_flat_frame_gives_a_real_light(method, shape):
    found = truewhite.estimate(np.full((*shape, 3), (0.5, 0.01, 0.02)), method=method)
    assert np.isfinite(found.xy).all() and min(found.illuminant) > 0


def test_a_model_of_another_method_is_refused():
    for method, kind in (("auto", "shufflenet"), ("shufflenet", "sensor")):
        with pytest.raises(truewhite.TruewhiteError, match="is a model for the method"):
            truewhite.estimate(still_life(0), method=method, model=SHIPPED[kind])


def test_explain_draws_each_photo_upright_and_replaces_nothing(tmp_path):
    explain = ("estimate", "--method", "shufflenet", "--explain")
    assert run(*explain, tmp_path, SAMPLES).returncode == 0
    assert files_in(tmp_path) == [f"{p.stem}.confidence.png" for p in sorted(SAMPLES.glob("*_*"))]
    assert "--overwrite" in run(*explain, tmp_path, SAMPLES).stderr
    assert "found no photos" in run("estimate", tmp_path).stderr

    maps, exif = [], Image.Exif()
    for exif[274], turns in ((1, 0), (6, 1)):
        Image.fromarray(np.rot90(encoded(still_life(0))[:128], turns)).save(tmp_path / "a.png", exif=exif)
        assert run(*explain, tmp_path / "map.png", tmp_path / "a.png", "--overwrite").returncode == 0
        with Image.open(tmp_path / "map.png") as drawn:
            maps.append(np.asarray(drawn, float)[:, drawn.width // 2 :])
    assert np.abs(maps[0] - maps[1]).mean() < 1 < 20 < maps[0].std()
    assert run(*explain, tmp_path / "a.png", tmp_path / "a.png", "--overwrite").returncode == 1
    assert run("estimate", "--explain", tmp_path / "b.png", tmp_path / "a.png").returncode == 2
