"""Other corrections that a user may prefer to the automatic one."""

import numpy as np

from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.correction.correction import Correction
from truewhite.correction.decide import decide, for_two_lights, may_have_two_lights
from truewhite.correction.options import Taste
from truewhite.estimation.chroma import clip_to_gamut, to_chroma, to_working_space
from truewhite.estimation.measurement import Belief, Measurement
from truewhite.formats.info import PhotoInfo, as_rgb

_OTHER_ANSWERS = 3
_CANDIDATES = 300  # the likeliest lights
_FLATTENING = 0.5  # a power of the belief: the user is looking because its peak may be wrong
_APART = 2.5  # degrees between two answers that are both worth a look
_ALIKE = 0.8  # degrees within which two corrections look the same
_LEAST_AMBIENCE = 0.4


def alternatives_to(proposed: Correction, found: Measurement) -> list[tuple[str, Correction]]:
    """Each has a name, and looks different from the proposal, from the photo as shot, and from the others."""
    info = proposed.info
    if found.light is None or found.belief is None:
        return []
    full = decide(found, info, assume_cast=True)
    ambience = Taste(ambience=max(0.9 * (found.mood or 0), _LEAST_AMBIENCE))
    named = [
        ("Neutral" if info.is_raw else "Assume a cast", full),
        ("Keep the ambience", decide(found, info, ambience, assume_cast=True)),
    ]
    others = _other_answers(found.belief, np.array(full.light), info)
    for light in sorted(others, key=lambda light: float(angular_error(light, proposed.light))):
        mixing = found.mixing.following(full.estimate.xy, info.matrices.chromaticity(light))
        other = decide(Measurement("auto", light, mixing=mixing), info)
        named.append((_direction(light, np.array(proposed.light), info), other))

    shown, offered = [proposed.light, as_rgb(info.untouched)], dict[str, Correction]()
    if proposed.light_map or proposed.restoration:
        offered["One white balance"] = plain = decide(found, info)
        shown[0] = plain.light
    elif may_have_two_lights(found):
        offered["Two lights"] = for_two_lights(found, info)
    for name, correction in named:
        if angular_error(np.array(shown), np.array(correction.light)).min() > _ALIKE:
            shown.append(correction.light)
            names = name, f"{name} +", f"{name} ++"
            offered[next(each for each in names if each not in offered)] = correction
    return list(offered.items())


def _other_answers(belief: Belief, answer: Array, info: PhotoInfo) -> list[Array]:
    """In turn, the light that brings the nearest answer closest to where the truth may be."""
    likeliest = np.argsort(belief.probabilities)[-_CANDIDATES:]
    lights = np.array([clip_to_gamut(light) for light in belief.lights[likeliest]])
    weights = belief.probabilities[likeliest] ** _FLATTENING
    seen = lights @ to_working_space(info).T  # so that angles mean the same for every file
    distances = angular_error(seen[:, None], seen)
    taken = np.array([answer, info.untouched]) @ to_working_space(info).T
    nearest, answers = angular_error(seen[:, None], taken).min(axis=1), list[Array]()
    while len(answers) < _OTHER_ANSWERS and (nearest > _APART).any():
        best = int(np.where(nearest > _APART, np.minimum(distances, nearest) @ weights, np.inf).argmin())
        answers.append(lights[best])
        nearest = np.minimum(nearest, distances[best])
    return answers


def _direction(light: Array, proposed: Array, info: PhotoInfo) -> str:
    """How the picture looks beside the proposal. Correcting for a bluer light leaves it warmer."""
    orange, magenta = np.subtract(*to_chroma(np.abs(np.array([proposed, light]) @ to_working_space(info).T)))
    warmth, tint = "Warmer" if orange > 0 else "Cooler", "pinker" if magenta > 0 else "greener"
    if abs(magenta) < 0.4 * abs(orange):
        return warmth
    return tint.capitalize() if abs(orange) < 0.4 * abs(magenta) else f"{warmth}, {tint}"
