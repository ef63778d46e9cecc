"""How much of a doubtful cast to remove from a rendered picture, and how likely the result is to be wrong.

docs/accuracy.md says how the limits were chosen.
"""

import numpy as np

from truewhite.color.difference import angular_error
from truewhite.estimation.chroma import to_chroma, to_working_space
from truewhite.estimation.measurement import Measurement
from truewhite.formats.info import PhotoInfo

_SURE_OF_CAST = (0.5, 0.87)  # the chances of a cast at which none of it is removed, and all of it
_UNSEEN = 0.7  # degrees: a smaller change is not worth compressing a JPEG again
_DOUBT = (0.9, 1.8)  # the uncertainties, as multiples of the cast, at which all of it is removed, and none
_VISIBLE = (0.1, 0.4)  # in chroma: casts that are hardly ever over 6 CIEDE2000, and nearly always


def share_to_remove(found: Measurement) -> float:
    """It changes gradually, so that two frames of a burst come out alike."""
    assert found.light is not None and found.belief and found.uncertainty
    cast = max(float(angular_error(found.light, np.ones(3))), 1e-9)
    if found.chances:
        share = float(np.interp(found.chances.has_cast, _SURE_OF_CAST, (0, 1)))
        return share if share * cast > _UNSEEN else 0
    # A user's model of histograms says nothing of the scene, so only its uncertainty can tell.
    doubt = found.uncertainty / cast
    return 0 if found.belief.is_centred_on_white else float(np.interp(doubt, _DOUBT, (1, 0)))


def risk_of(found: Measurement, info: PhotoInfo, share: float, assume_cast: bool) -> float | None:
    """A result is wrong if a cast is left or badly removed, or if a good picture is changed."""
    if found.chances is None:
        return None
    assert found.light is not None
    has_cast = 1 if assume_cast else found.chances.has_cast
    size = np.linalg.norm(to_chroma(to_working_space(info) @ found.light))
    left, removed = np.interp([(1 - share) * size, share * size], _VISIBLE, (0, 1))
    return float(has_cast * max(left, found.chances.is_missed) + (1 - has_cast) * removed)
