"""Pictures of where `shufflenet` looked."""

import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from truewhite.batch.inputs import CONFIDENCE_SUFFIX, InputFile, file_id
from truewhite.batch.naming import output_names
from truewhite.batch.result import Result
from truewhite.correction.correction import Correction
from truewhite.correction.preview import render_preview
from truewhite.correction.shrinking import as_photo, shrink
from truewhite.errors import TruewhiteError, UsageError
from truewhite.estimation.published import confidence_of
from truewhite.estimation.sampling import sample_photo
from truewhite.formats.reading import opened, read_photo
from truewhite.storage.outputs import check_output, write_output

_SIDE = 900


def plan_explanations(photos: Sequence[InputFile], place: Path, overwrite: bool) -> dict[Path, Path]:
    """Each photo's picture. `place` is a folder, or the name of a PNG file for one photo."""
    if place.suffix.lower() == ".png" and len(photos) == 1:
        targets = [place]
    elif place.is_file() or place.suffix.lower() == ".png":
        raise UsageError("--explain takes a folder, or for one photo the name of a PNG file")
    else:
        targets = [place / name for name in output_names(photos, [CONFIDENCE_SUFFIX] * len(photos))]
    inputs = {file_id(photo.path): photo.path for photo in photos}
    for target in targets if len(targets) == 1 else filter(os.path.lexists, targets):
        check_output(
            target, [".png"], [inputs[same]] if (same := file_id(target)) in inputs else [], overwrite
        )
    return {photo.path: target for photo, target in zip(photos, targets, strict=True)}


def with_explanation(
    result: Result, targets: Mapping[Path, Path], model: Path | None, overwrite: bool
) -> Result:
    if not (result.correction and result.correction.estimate.method == "shufflenet"):
        return result
    try:
        write_output(targets[result.path], _draw(result.path, result.correction, model), overwrite)
    except TruewhiteError as error:
        return replace(result, status="failed", message=str(error))
    return replace(result, output=targets[result.path])


def _draw(path: Path, correction: Correction, model: Path | None) -> bytes:
    """A PNG of the balanced photo, beside itself under the map: yellow where the confidence is highest."""
    with opened(path) as source:
        photo = read_photo(source)
        confidence = confidence_of(sample_photo(photo), model)
        picture = render_preview(as_photo(shrink(photo, _SIDE)), correction).pixels
        levels = (confidence - confidence.min()) / (np.ptp(confidence) + 1e-9)
        levels = cv2.resize(levels, picture.shape[1::-1], interpolation=cv2.INTER_CUBIC).clip(0, 1)
        heat = cv2.applyColorMap((255 * levels).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
        overlaid = (0.4 * picture.mean(axis=2, keepdims=True) + 0.6 * heat).astype(np.uint8)
    Image.fromarray(np.hstack([picture, overlaid])).save(file := io.BytesIO(), "PNG")
    return file.getvalue()
