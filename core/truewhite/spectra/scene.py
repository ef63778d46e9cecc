"""A photo as the input of a model."""

from dataclasses import dataclass, replace

import numpy as np

from truewhite.checks import Rectangle
from truewhite.color import Array
from truewhite.color.spaces import Curve
from truewhite.correction.apply import apply
from truewhite.correction.decide import measure_and_decide, with_known_light
from truewhite.correction.options import LinearRendering
from truewhite.errors import TruewhiteError, UsageError
from truewhite.estimation.options import Finding
from truewhite.estimation.sampling import sample_photo
from truewhite.formats.info import as_rgb
from truewhite.formats.picture import Encoding, Picture
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.reading import Photo
from truewhite.profiles.gaussian_process import squared_distances
from truewhite.profiles.options import ONLY_FOR_RAW
from truewhite.spectra.model import TO_CONES, Model


@dataclass(frozen=True, eq=False)
class Scene:
    picture: Picture  # whose linear values are 1 for a perfect reflector
    model: Model
    headroom: float = 1.0  # the linear value at which a RAW file clips

    def spectra(self, linear: Array) -> Array:
        """Of the picture's linear colours (n, 3). Brighter than white, a colour is darkened to fit."""
        spectra = self.radiance(linear)
        return np.asarray(spectra / np.maximum(spectra.max(axis=1, keepdims=True), 1))

    def radiance(self, linear: Array) -> Array:
        """Spectra that may pass 1: of the colours darkened to the level of a surface, brightened again."""
        if self.model.input.takes == "colour":
            rgb = linear @ (TO_CONES @ self.picture.encoding.to_xyz).T
            excess = np.maximum(rgb.max(axis=1, keepdims=True), 1)
        else:
            rgb = linear
            excess = np.maximum(rgb.max(axis=1, keepdims=True) / _brightest(rgb, self.model.pairs.rgb), 1)
        return np.asarray(self.model(rgb / excess) * excess)

    def spectrum_of(self, region: Rectangle) -> Array:
        """Of its mean colour, which noise does not bias."""
        return np.asarray(self.spectra(sample_photo(self.picture, region).rgb.mean(axis=(0, 1))[None])[0])


def _brightest(rgb: Array, known: Array) -> Array:
    """About how bright the known surfaces of each hue and purity get, in their strongest channel.

    Only a freak spectrum gives a camera more, and to the eye that one would have another hue.
    """
    levels = np.maximum(known.max(axis=1), 1e-6)
    hues = rgb / np.maximum(rgb.max(axis=1, keepdims=True), 1e-6)
    parts = np.array_split(hues, 1 + len(hues) // 256)
    near = [
        (levels / (1 + 20 * squared_distances(part, known / levels[:, None]))).max(axis=1) for part in parts
    ]
    return np.asarray(np.clip(1.2 * np.concatenate(near), 0.3, 1)[:, None])


def scene_of(photo: Photo, model: Model, finding: Finding, exposure: float, threads: int) -> Scene:
    taken, white = model.input, np.array(model.input.white)
    if isinstance(photo, Raw):
        if taken.takes == "picture":
            raise TruewhiteError("the model was made from a rendered picture, and this is a RAW file")
        if taken.takes == "sensor" and photo.to_rgb.shape != (3, 3):
            raise TruewhiteError("the model is of a sensor with three colours, and this one has four")
        if taken.camera and photo.camera.partition(" #")[0] != taken.camera:
            raise TruewhiteError(f"the model is for another camera, {taken.camera}")
        is_lit_alike = taken.camera is not None and finding.is_auto
        correction = (
            with_known_light(as_rgb(white), photo.info)
            if is_lit_alike
            else measure_and_decide(photo, finding)
        )
        rendering = LinearRendering(exposure, white[1] if taken.camera is not None else None)
        picture = apply(photo, correction, rendering, threads)
        return Scene(picture, model, headroom=float(picture.encoding.decode(np.ones(1))[0]))
    if finding != Finding() or exposure:
        raise UsageError(ONLY_FOR_RAW)
    if taken.takes == "colour":
        return Scene(photo, model)
    if taken.camera is not None:
        raise TruewhiteError("the model was made from a RAW file, and this is a rendered picture")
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
