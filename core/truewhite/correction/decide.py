"""From a measured light to a correction.

All policy is here: fallbacks, leaving good photos alone, a light from elsewhere, taste, and the
user's own decision, which outranks the rest.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import truewhite.correction
from truewhite import estimation
from truewhite.color.temperature import xy_to_temperature
from truewhite.color.xyz import D65, xyz_to_xy
from truewhite.correction.assigned import convert_assigned_light, light_of_reference
from truewhite.correction.correction import Correction
from truewhite.correction.doubt import risk_of, share_to_remove
from truewhite.correction.options import NEUTRAL, AssignedLight, Taste
from truewhite.correction.taste import adjust_to_taste
from truewhite.errors import TruewhiteError
from truewhite.estimation.chroma import clip_to_gamut
from truewhite.estimation.estimate import Estimate
from truewhite.estimation.light_map import LightMap
from truewhite.estimation.measure import measure
from truewhite.estimation.measurement import Measurement
from truewhite.estimation.mixing import NO_MIXING, Mixing
from truewhite.estimation.options import Finding
from truewhite.estimation.restoration import Restoration
from truewhite.estimation.sample import Sample
from truewhite.formats.info import PhotoInfo, Rgb, as_rgb
from truewhite.formats.reading import Photo
from truewhite.storage.decisions import Decision

_NO_AS_SHOT = "its as-shot white balance is missing or impossible, so the light was estimated"
_BLANK = "it shows nothing to restore"
_LIKELY_ENOUGH = 0.75  # the chance of two lights, where the user has said that there are


def measure_and_decide(
    photo: Photo | Sample,
    finding: Finding,
    taste: Taste = NEUTRAL,
    assigned: Decision | AssignedLight | None = None,
    later_frames: Sequence[Sample] = (),
) -> Correction:
    """A photo's correction. A decision or an assigned light outranks anything that could be measured."""
    if isinstance(assigned, Decision):
        return as_decided(assigned, photo.info)
    if assigned:
        return decide(assigned, photo.info, taste)
    if finding.faded:
        assert not isinstance(photo, Sample)
        return adjust_to_taste(for_faded(photo), taste)
    found = measure(photo, finding, later_frames)
    if found.light is None and finding.method == "as-shot":
        found = measure(photo, Finding(calibration=False))
        found = replace(found, note=found.note or _NO_AS_SHOT)
    if finding.mixed_light and may_have_two_lights(found):
        return adjust_to_taste(for_two_lights(found, photo.info), taste)
    return decide(found, photo.info, taste, finding.assume_cast)


def decide(
    found: Measurement | AssignedLight, info: PhotoInfo, taste: Taste = NEUTRAL, assume_cast: bool = False
) -> Correction:
    """It needs no pixels, so a shoot can decide again without reading the photo again."""
    measured = convert_assigned_light(found, info) if isinstance(found, AssignedLight) else found
    if measured.light is None:
        measured = _fallback(measured, info)
    may_be_right_already = measured.belief and not info.is_raw
    estimate = (
        _reduce_if_unsure(measured, info, assume_cast) if may_be_right_already else _describe(measured, info)
    )
    correction = Correction(estimate.illuminant, estimate, info, estimate.mixing)
    if isinstance(found, AssignedLight) and found.applied:
        return correction.with_light(as_rgb(clip_to_gamut(info.matrices.light(np.array(found.applied)))))
    return adjust_to_taste(correction, taste)


def may_have_two_lights(found: Measurement) -> bool:
    return found.two_lights is not None and found.two_lights.chance > _LIKELY_ENOUGH


def for_two_lights(found: Measurement, info: PhotoInfo) -> Correction:
    assert found.two_lights
    method = "mixed-light" if found.method == "auto" else found.method
    overall = Measurement(method, found.two_lights.overall, calibration=found.calibration, mood=found.mood)
    correction = decide(replace(overall, two_lights=found.two_lights), info)
    return replace(correction, light_map=found.two_lights.light_map)


def for_faded(photo: Photo) -> Correction:
    """A RAW file is a slide or print that was photographed, and is restored as it was shot."""
    as_shot = decide(measure(photo, Finding("as-shot")), photo.info)
    restoration = estimation.faded.find_restoration(truewhite.correction.as_scan(photo, as_shot))
    estimate = replace(as_shot.estimate, method="faded", note=None if restoration else _BLANK)
    return replace(as_shot, estimate=estimate, restoration=restoration)


def as_decided(decision: Decision, info: PhotoInfo) -> Correction:
    """The user saw this very picture, so no taste is added. Its estimate is the light that is made white."""
    try:
        mixing = Mixing.of(*decision.mixing) if decision.mixing and not info.is_raw else NO_MIXING
        light_map = LightMap.of(decision.ratios, decision.shares) if decision.ratios else None
        restoration = Restoration.of(decision.restoration) if decision.restoration else None
    except ValueError:
        raise TruewhiteError("its decision is damaged; make it again with `truewhite review`") from None
    taste = Taste(decision.strength, temperature_offset=decision.warmth, tint_offset=decision.tint)
    chosen = decide(Measurement("review", np.array(decision.light), mixing=mixing), info)
    adjusted = adjust_to_taste(replace(chosen, light_map=light_map, restoration=restoration), taste)
    described = decide(Measurement("review", np.array(adjusted.light), mixing=adjusted.mixing), info)
    return replace(described, light_map=adjusted.light_map, restoration=adjusted.restoration)


def decision_for(correction: Correction, choice: str) -> Decision:
    """The decision that gives this correction."""
    mixing, light_map, restoration = correction.mixing, correction.light_map, correction.restoration
    return Decision(
        choice,
        correction.light,
        () if mixing.does_nothing else mixing.numbers,
        ratios=light_map.numbers if light_map else (),
        shares=light_map.shares if light_map else "",
        restoration=restoration.numbers if restoration else (),
    )


def convert_correction(correction: Correction, info: PhotoInfo) -> Correction:
    """Another photo's correction, for this photo."""
    assigned = light_of_reference(correction, info.camera or None)
    has_same_rgb = assigned.origin == info.kind and correction.info.from_xyz == info.from_xyz
    if has_same_rgb:
        return correction
    converted = replace(decide(assigned, info), restoration=correction.restoration)
    if not correction.light_map:
        return converted
    lights = (convert_correction(each, info).light for each in correction.for_each_light())
    ratios = [value for light in lights for value in np.divide(light, converted.light)]
    return replace(converted, light_map=LightMap.of(ratios, correction.light_map.shares))


def with_known_light(light: Rgb, info: PhotoInfo) -> Correction:
    """The correction that makes this colour of the photo's white."""
    return decide(Measurement("grey", np.array(light)), info)


def _fallback(failed: Measurement, info: PhotoInfo) -> Measurement:
    if info.as_shot is None:
        note = f"{failed.note} and no as-shot white balance, so daylight was used"
        return Measurement("daylight", info.matrices.light(xyz_to_xy(D65)), note)
    kept = "the as-shot white balance" if info.is_raw else "its colours"
    return Measurement("as-shot", np.array(info.as_shot), f"{failed.note}, so it keeps {kept}")


def _reduce_if_unsure(found: Measurement, info: PhotoInfo, assume_cast: bool) -> Estimate:
    """Spoiling a good picture is worse than leaving a cast, so a cast that is in doubt is removed in part."""
    assert found.light is not None and found.belief
    share = 1 if assume_cast else share_to_remove(found)
    light, mixing = found.light**share, found.mixing.scaled(share)
    reduced = replace(found, light=light, mixing=mixing, uncertainty=found.belief.uncertainty_of(light))
    measured = None if share == 1 else as_rgb(found.light)
    return replace(_describe(reduced, info), measured=measured, risk=risk_of(found, info, share, assume_cast))


def _describe(found: Measurement, info: PhotoInfo) -> Estimate:
    assert found.light is not None
    x, y = info.matrices.chromaticity(found.light).tolist()
    return Estimate(
        found.method,
        as_rgb(found.light),
        (x, y),
        *xy_to_temperature((x, y)),
        uncertainty=found.uncertainty,
        note=found.note,
        group=found.group,
        calibration=found.calibration,
        model=found.model,
        mixing=found.mixing,
        risk=found.risk,
        mood=found.mood,
        mixed=found.two_lights and found.two_lights.chance,
    )
