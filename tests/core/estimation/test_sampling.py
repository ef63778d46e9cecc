import numpy as np
import pytest
import tifffile

import truewhite
from scripts.simulate import with_cast
from tests.helpers import dng, encoded, still_life
from truewhite.estimation.sample import Grid
from truewhite.estimation.sampling import sample_photo
from truewhite.formats.orientation import stored_view
from truewhite.formats.reading import opened, read_photo
from truewhite.formats.tiff_structure import Tag


def sample_of(path, *arguments):
    with opened(path) as source:
        return sample_photo(read_photo(source), *arguments)


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_pictures_sample_is_the_same_whichever_way_up_it_is_stored(tmp_path, orientation):
    upright = encoded(still_life(0)).repeat(3, axis=1)[:251, :701]
    for number in (1, orientation):
        tag = (Tag.ORIENTATION, "H", 1, number, True)
        tifffile.imwrite(tmp_path / f"{number}.tif", stored_view(upright, number), extratags=[tag])
    for arguments in ([], [(30, 7, 333, 100), Grid(9, 20, 3)]):
        plain, turned = (sample_of(tmp_path / f"{number}.tif", *arguments) for number in (1, orientation))
        assert np.allclose(turned.rgb, plain.rgb, rtol=1e-5) and np.array_equal(turned.usable, plain.usable)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_raw_files_sample_is_upright(tmp_path, orientation):
    upright = np.full((96, 192, 3), 0.05)
    upright[:48, :48] = 0.4
    path = dng(
        tmp_path / "a.dng", stored_view(upright, orientation), tags={Tag.ORIENTATION: ("H", orientation)}
    )
    assert (sample_of(path, None, Grid(2, 4)).rgb[..., 1] > 0.1).tolist() == [[1, 0, 0, 0], [0, 0, 0, 0]]
    for corner in ((0, 0, 1, 1), (191, 95, 1, 1), (191, 0, 1, 1), (0, 95, 1, 1)):  # less than one period
        assert sample_of(path, corner).usable.tolist() == [[True]]


def test_it_does_not_matter_in_which_row_a_float_picture_passes_white():
    results = []
    for row in (500, 501, 502):
        picture = with_cast(np.full((1500, 1500, 3), 0.2, np.float32), 3000)
        picture[:10, :10], picture[row, 700:720] = 1, 4
        results.append(truewhite.correct(picture, temperature=3000)[5, 5])
    assert np.ptp(results, axis=0).max() == 0 and results[0][2] > 2
