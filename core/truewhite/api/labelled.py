"""Scoring a method, and calibrating a camera, on photos whose true light is known."""

from __future__ import annotations  # so that inspect.signature needs none of the types that load lazily

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from truewhite import labelled
from truewhite.api.arguments import as_some_paths, checks_arguments
from truewhite.checks import PathLike, Rectangle, as_callback, as_rectangle, check_choice, from_options
from truewhite.errors import UsageError
from truewhite.estimation.methods import METHODS
from truewhite.estimation.options import Finding
from truewhite.labelled.failures import Failures
from truewhite.storage.cameras import Gains, editing_cameras, location, read_cameras

if TYPE_CHECKING:
    from truewhite.labelled.calibrate import CameraOffset
    from truewhite.labelled.scores import Evaluation, ScoredPhoto


@checks_arguments()
def evaluate(
    sets: PathLike | Iterable[PathLike],
    *,
    method: str = "auto",
    model: PathLike | None = None,
    calibration: bool = True,
    on_error: Callable[[str], object] | None = None,
    on_photo: Callable[[ScoredPhoto], object] | None = None,
    on_set: Callable[[Evaluation], object] | None = None,
) -> list[Evaluation]:
    """How far a method's estimates are from the true lights, in degrees, for each labelled set.

    A row or a set that cannot be read is listed in that set's `errors`, and the others are scored.

    Args:
        sets: CSV files with the columns name, r, g and b, beside the photos that they name, or their folders.
        method: A name in `METHODS`, other than "chart".
        model: An ONNX file from `train`, in place of the built-in model.
        calibration: False ignores what `calibrate` stored for the camera.
        on_error: Called with each error's message, as soon as it is known.
        on_photo: Called with each `ScoredPhoto`, as soon as it is ready.
        on_set: Called with each `Evaluation`, as soon as it is ready.

    >>> import truewhite
    >>> [result] = truewhite.evaluate("sample_data/lights.csv")
    >>> result.scores.photos, result.scores.mean < 10, result.errors
    (3, True, ())
    """
    check_choice("method", method, [name for name in METHODS if name != "chart"])
    finding = from_options(Finding, {"method": method, "model": model, "calibration": calibration})
    on_error, on_photo = as_callback("on_error", on_error), as_callback("on_photo", on_photo)
    on_set = as_callback("on_set", on_set)
    results = []
    for path in as_some_paths(sets):
        results.append(labelled.scores.evaluate_set(path, finding, Failures(on_error), on_photo))
        on_set(results[-1])
    return results


@dataclass(frozen=True)
class Calibration:
    """What `calibrate` learned and stored.

    Attributes:
        cameras: A `CameraOffset` for each camera, by its make, model and serial number.
        errors: A message for each photo or camera that was left out.
    """

    cameras: dict[str, CameraOffset]
    errors: tuple[str, ...]


@checks_arguments()
def calibrate(
    paths: PathLike | Iterable[PathLike],
    *,
    grey: Rectangle | None = None,
    on_error: Callable[[str], object] | None = None,
) -> Calibration:
    """Learn how the method "auto" errs on your camera, and store that, so that later estimates allow for it.

    It needs at least three RAW photos of different scenes from each camera. Ten are better.

    Args:
        paths: RAW files with a colour chart in them, folders of these, or CSV files as `evaluate` takes them.
        grey: (x, y, width, height) of a grey card in every photo, in pixels, in place of a chart.
        on_error: Called with each error's message, as soon as it is known.

    >>> import truewhite
    >>> offset = truewhite.calibrate("sample_data/lights.csv").cameras["Truewhite Simulated"]
    >>> offset.photos, offset.degrees < 10
    (3, True)
    """
    grey = None if grey is None else as_rectangle("the grey rectangle", grey)
    files, failures = as_some_paths(paths), Failures(as_callback("on_error", on_error))
    read_cameras()  # a damaged file should stop us before the work, not after it
    if offsets := labelled.calibrate.learn_offsets(files, grey, failures):
        with editing_cameras() as cameras:
            cameras.update({name: offset.gains for name, offset in offsets.items()})
    return Calibration(offsets, tuple(failures.messages))


class CalibratedCameras(dict[str, Gains]):
    """Each camera's name, and the gains (red, blue) by which its estimated lights are multiplied."""

    @property
    def path(self) -> Path:
        """The file that they are kept in."""
        return location()


@checks_arguments()
def calibrated_cameras() -> CalibratedCameras:
    """The cameras that `calibrate` has stored, as a dictionary from each name to its gains (red, blue).

    >>> import truewhite
    >>> cameras = truewhite.calibrated_cameras()
    >>> cameras, cameras.path.name
    ({}, 'cameras.json')
    """
    return CalibratedCameras(read_cameras())


@checks_arguments()
def forget_camera(camera: str) -> None:
    """Remove a camera's calibration. Give its name as `calibrated_cameras` has it.

    >>> import truewhite
    >>> [camera] = truewhite.calibrate("sample_data/lights.csv").cameras
    >>> truewhite.forget_camera(camera)
    >>> truewhite.calibrated_cameras()
    {}
    """
    if not isinstance(camera, str) or camera not in read_cameras():
        raise UsageError(f"no calibrated camera is named {camera!r}; `truewhite calibrate` lists them")
    with editing_cameras() as cameras:
        cameras.pop(camera, None)
