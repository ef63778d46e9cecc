"""Pictures of where `shufflenet` looked."""

import io
import os
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from truewhite.batch.inputs import CONFIDENCE_SUFFIX, file_id, find_photos
from truewhite.batch.naming import output_names
from truewhite.errors import TruewhiteError, UsageError
from truewhite.results import Estimate, Result
from truewhite.settings import Settings
from truewhite.storage.outputs import check_output, write_output

_SIDE = 900


def plan_explanations(paths: Sequence[Path], place: Path, overwrite: bool) -> dict[Path, Path]:
    """Each photo's picture. `place` is a folder, or the name of a PNG file for one photo."""
    photos = find_photos(paths)[0]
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


def explained(
    results: Generator[Result, None, None], targets: Mapping[Path, Path], settings: Settings, overwrite: bool
) -> Generator[Result, None, None]:
    with closing(results):
        for result in results:
            try:
                if result.estimate and result.estimate.method == "shufflenet":
                    _draw(result.path, result.estimate, settings, targets[result.path], overwrite)
                    result = replace(result, output=targets[result.path])
            except TruewhiteError as error:
                result = replace(result, status="failed", message=str(error))
            yield result


def _draw(path: Path, estimate: Estimate, settings: Settings, target: Path, overwrite: bool) -> None:
    """The balanced photo, beside itself under the map: yellow where the confidence is highest."""
    import cv2
    import numpy as np
    from PIL import Image

    from truewhite.correction.photo import applied_light, opened, read_photo
    from truewhite.correction.preview import overview, shown
    from truewhite.estimation.published import confidence_of
    from truewhite.estimation.sampling import sample_photo

    with opened(path) as source:
        photo = read_photo(source)
        confidence = confidence_of(sample_photo(photo), Path(settings.model) if settings.model else None)
        picture = np.ascontiguousarray(shown(photo, overview(photo, _SIDE, 4), applied_light(estimate)))
        levels = (confidence - confidence.min()) / (np.ptp(confidence) + 1e-9)
        levels = cv2.resize(levels, picture.shape[1::-1], interpolation=cv2.INTER_CUBIC).clip(0, 1)
        heat = cv2.applyColorMap((255 * levels).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
        overlaid = (0.4 * picture.mean(axis=2, keepdims=True) + 0.6 * heat).astype(np.uint8)
    Image.fromarray(np.hstack([picture, overlaid])).save(file := io.BytesIO(), "PNG")
    write_output(target, file.getvalue(), overwrite)
