"""The method `auto`: which of its estimators a photo gets."""

from dataclasses import replace

import numpy as np

from truewhite.estimation import far_light, histograms, raw, scene
from truewhite.estimation.camera_hints import is_trusted
from truewhite.estimation.measurement import Measurement
from truewhite.estimation.model_files import kind_of_model
from truewhite.estimation.options import Finding
from truewhite.estimation.raw_thumbnail import sample_with_thumbnail
from truewhite.estimation.sample import FEWEST_USABLE, Sample
from truewhite.formats.info import as_rgb
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.reading import Photo


def estimate(photo: Photo | Sample, finding: Finding) -> Measurement | None:
    """None if the photo has no usable pixels."""
    kind = kind_of_model("auto", photo.info.is_raw, finding.model)
    if kind == "scene":
        assert not isinstance(photo, Raw)
        return scene.estimate(photo, finding.model)
    sample = photo if isinstance(photo, Sample) else sample_with_thumbnail(photo)
    if kind == "sensor" and (found := far_light.estimate(sample, finding.model)):
        return found
    if sample.usable.mean() < FEWEST_USABLE:
        return None
    if kind == "sensor":
        return _with_camera_offset(sample, finding)
    return histograms.estimate(sample, finding.model)


def _with_camera_offset(sample: Sample, finding: Finding) -> Measurement:
    info = sample.info
    if (offset := finding.camera_offsets().get(info.camera)) is None:
        return raw.estimate(sample, finding.model)
    gains = np.array([offset[0], 1, offset[1]])
    if is_trusted(info):  # the camera knows its own body, so its white must not end up moved by the offset
        sample = replace(sample, info=replace(info, as_shot=as_rgb(info.untouched / gains)))
    found = raw.estimate(sample, finding.model)
    assert found.light is not None and found.two_lights
    two_lights = found.two_lights._replace(overall=found.two_lights.overall * gains)
    return replace(found, light=found.light * gains, two_lights=two_lights, calibration=info.camera)
