import numpy as np
import pytest

from tests.core.correction.test_series_maths import estimates
from truewhite.correction.grouping import Frames, group_frames
from truewhite.estimation.signature import UNKNOWN


def frames(lights, uncertainty=3.0, colors=np.nan, gaps=np.nan, exposures=np.nan):
    """`colors` shifts each frame's whole signature, as a change of light does."""
    uncertainty, colors, gaps, exposures = (
        np.broadcast_to(each, len(lights)).astype(float) for each in (uncertainty, colors, gaps, exposures)
    )
    return Frames(
        np.array(lights, float), uncertainty, np.outer(colors, np.ones(len(UNKNOWN))), gaps, exposures
    )


def sizes(frames, is_raw=True):
    return [part.stop - part.start for part in group_frames(frames, is_raw)[0]]


@pytest.mark.parametrize("is_raw", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_groups_end_where_the_light_changes(seed, is_raw):
    truth = np.repeat([(0.1, 0), (0.9, -0.1), (0.1, 0), (-0.3, 0)], (130, 1, 7, 20), axis=0)
    lights, uncertainty = estimates(truth, seed, 1.5)
    assert sizes(frames(lights, 1.4 * uncertainty, gaps=1), is_raw) == [130, 1, 7, 20]


@pytest.mark.parametrize("is_raw", [True, False])
def test_a_pause_makes_a_split_easier(is_raw):
    assert [sizes(frames([(0, 0), (0.2, 0)], gaps=gap), is_raw) for gap in (1, 900)] == [[2], [1, 1]]


@pytest.mark.parametrize("count", [1, 2, 3, 60])
def test_a_steady_light_comes_back_as_it_is(count):
    steady = frames([(0.3, -0.1)] * count, np.arange(1.0, count + 1))
    parts, lights = group_frames(steady, is_raw=True)
    assert parts == [slice(0, count)] and lights == pytest.approx(steady.lights)


@pytest.mark.parametrize("is_raw", [True, False])
def test_frames_that_look_alike_stay_together_whatever_the_method_says(is_raw):
    wavering = [(0, 0)] * 60 + [(0.4, 0)] * 40
    assert sizes(frames(wavering), is_raw) == [60, 40]
    assert sizes(frames(wavering, colors=0, exposures=[8, 12] * 50), is_raw) == [100]


def test_a_scene_whose_light_changes_slowly_is_still_parted():
    dusk = np.linspace(0, 0.6, 300)
    assert max(sizes(frames(np.c_[dusk, 0 * dusk], colors=dusk))) < 60


def test_neighbours_make_a_raw_file_more_accurate_and_leave_a_picture_alone():
    lights, uncertainty = estimates(np.zeros((200, 2)), 0)
    raw, picture = (group_frames(frames(lights, 2 * uncertainty), is_raw)[1] for is_raw in (True, False))
    assert raw.std() < lights.std() / 2 and (picture == lights).all()


def test_a_neighbour_counts_for_less_if_it_is_unsure_far_off_or_exposed_otherwise():
    def pull(light=0.05, **cues):
        return group_frames(frames([(0, 0), (light, 0)], **cues), is_raw=True)[1][0, 0]

    assert 0 < pull(uncertainty=[3, 9]) < pull() == pull(exposures=[9, 9]) == pull(exposures=[9, np.nan])
    assert max(pull(0.5), pull(exposures=[6, 14])) < pull() / 100


def test_a_change_of_exposure_makes_a_split_easier_but_not_in_a_bracket():
    def split(gaps, exposures):
        return sizes(frames([(0, 0), (0.06, 0)], gaps=gaps, exposures=exposures))

    assert (split(10, [9, 9]), split(10, [9, 14]), split(1, [9, 14])) == ([2], [1, 1], [2])
