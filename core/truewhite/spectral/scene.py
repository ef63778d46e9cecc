"""A photo as the input of a model."""

from dataclasses import dataclass, replace

import numpy as np

from truewhite.balance.develop import undeveloped
from truewhite.balance.photo import applied_light, estimate_photo
from truewhite.balance.sampling import Rectangle, sample_photo
from truewhite.color import Array
from truewhite.color.spaces import Curve
from truewhite.errors import TruewhiteError
from truewhite.files.picture import Encoding, Picture
from truewhite.files.raw.sensor import Raw
from truewhite.files.source import Source
from truewhite.settings import ONLY_FOR_RAW, Settings
from truewhite.spectral.model import TO_CONES, Model


@dataclass(frozen=True, eq=False)
class Scene:
    picture: Picture  # whose linear values are 1 for a perfect reflector
    model: Model
    headroom: float = 1.0  # the linear value at which a RAW file clips

    def spectra(self, linear: Array) -> Array:
        """Of the picture's linear colours (n, 3). Brighter than white, a colour is darkened to fit."""
        is_colour = self.model.input.takes == "colour"
        rgb = linear @ (TO_CONES @ self.picture.encoding.to_xyz).T if is_colour else linear
        return self.model(rgb / np.maximum(rgb.max(axis=1, keepdims=True), 1))

    def spectrum_of(self, region: Rectangle) -> Array:
        """Of its mean colour, which noise does not bias."""
        return np.asarray(self.spectra(sample_photo(self.picture, region).rgb.mean(axis=(0, 1))[None])[0])


def scene_of(photo: Raw | Picture, model: Model, settings: Settings, source: Source | None = None) -> Scene:
    taken, white = model.input, np.array(model.input.white)
    if isinstance(photo, Raw):
        if taken.takes == "picture":
            raise TruewhiteError("the model was made from a rendered picture, and this is a RAW file")
        if taken.takes == "sensor" and photo.to_rgb.shape != (3, 3):
            raise TruewhiteError("the model is of a sensor with three colours, and this one has four")
        is_lit_alike = taken.is_raw_white and replace(settings, exposure=0) == Settings()
        light = white if is_lit_alike else applied_light(estimate_photo(photo, settings, source))
        level = white[1] if taken.is_raw_white else None
        picture, headroom = undeveloped(
            photo, light, settings.exposure, level, source.threads if source else 1
        )
        return Scene(picture, model, headroom)
    if settings != Settings():
        raise TruewhiteError(ONLY_FOR_RAW)
    if taken.takes == "colour":
        return Scene(photo, model)
    is_linear = not photo.encoding.is_lab and np.allclose(
        photo.encoding.decode(np.full((1, 3), 0.5)), 0.5, 0.01
    )
    if photo.encoding.is_lab or (taken.takes == "sensor" and not is_linear):
        wanted = "a RAW file, or a TIFF of its linear values" if taken.takes == "sensor" else "an RGB picture"
        raise TruewhiteError(f"the model is for the camera's own values, so it takes {wanted}")
    curve = Curve(taken.gamma)
    encoding = Encoding(
        photo.encoding.to_xyz, lambda x: curve.decode(x) / white, lambda x: curve.encode(x * white)
    )
    return Scene(replace(photo, encoding=encoding), model)
