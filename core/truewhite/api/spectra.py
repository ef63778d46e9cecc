"""Recovering reflectance spectra."""

import numpy as np

from truewhite.api.arguments import checks_arguments
from truewhite.api.reading import PhotoLike, opened_photo
from truewhite.batch.workers.machine import threads_for_one
from truewhite.checks import PathLike, Rectangle, as_path
from truewhite.color import Array
from truewhite.color.spectra import BANDS
from truewhite.correction.options import Rendering
from truewhite.estimation.options import Finding
from truewhite.formats.reading import read_with_camera
from truewhite.spectra.cube import recover
from truewhite.spectra.model import read_model
from truewhite.spectra.scene import scene_of


@checks_arguments()
def recover_spectra(
    photo: PhotoLike,
    model: PathLike | None = None,
    *,
    method: str = "auto",
    temperature: float | None = None,
    tint: float | None = None,
    grey: Rectangle | None = None,
    calibration: bool = True,
    exposure: float = 0.0,
) -> Array:
    """Each pixel's reflectance (height, width, 31) from 400 to 700 nm, as `spectrum recover` gives."""
    finding = Finding(method, temperature, tint, grey, calibration=calibration)
    exposure = Rendering(exposure=exposure).exposure
    chosen = read_model(None if model is None else as_path("model", model))
    with opened_photo(photo, read_with_camera) as read:
        scene = scene_of(read, chosen, finding, exposure, threads_for_one())
        cube = np.empty((*scene.picture.upright().shape, len(BANDS)), np.float32)

        def put(first: int, spectra: Array) -> None:
            cube.reshape(-1, len(BANDS))[first : first + len(spectra)] = spectra

        recover(scene, put, threads_for_one())
    return cube
