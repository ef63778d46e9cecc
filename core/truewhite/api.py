"""The calls that `import truewhite` offers. Each imports what it needs when it runs."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, TypedDict, TypeVar, Unpack, overload

from truewhite.errors import UsageError
from truewhite.results import Estimate, Result
from truewhite.settings import Settings, as_path, check_flag

if TYPE_CHECKING:
    from truewhite.color import Array
    from truewhite.formats.picture import Picture
    from truewhite.formats.raw.sensor import Raw
    from truewhite.formats.source import Source

PathLike = str | os.PathLike[str]
_Arguments = ParamSpec("_Arguments")
_Returned = TypeVar("_Returned")


class Options(TypedDict, total=False):
    """The fields of `Settings` and `Shoot`, as keyword arguments."""

    method: str
    model: PathLike | None
    temperature: float | None
    tint: float | None
    grey: tuple[int, int, int, int] | None
    format: str
    space: str
    exposure: float
    calibration: bool
    strength: float
    ambience: float
    temperature_offset: float
    tint_offset: float
    series: str | None
    reference: PathLike | None
    table: PathLike | None
    report: PathLike | None


def _checks_arguments(call: Callable[_Arguments, _Returned]) -> Callable[_Arguments, _Returned]:
    """A missing or unknown argument raises UsageError, as a wrong value does."""

    @wraps(call)
    def checked(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Returned:
        try:
            given = inspect.signature(call).bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise UsageError(f"{call.__name__}(): {error}") from None
        if unknown := given.get("options", {}).keys() - Options.__annotations__.keys():
            raise UsageError(f"{call.__name__}() has no option {min(unknown)!r}")
        return call(*arguments, **keywords)

    return checked


@_checks_arguments
def estimate(photo: PathLike | Array, **options: Unpack[Options]) -> Estimate:
    """The light of one file, or of an RGB or RGBA array: uint8 and uint16 are sRGB, floats linear sRGB."""
    from truewhite.batch.session import Session
    from truewhite.correction.photo import estimate_photo

    settings = Session.of(options).for_one_photo(_path_of(photo))
    with _photo(photo) as (read, source):
        return estimate_photo(read, settings, source)


@_checks_arguments
def estimate_files(
    paths: PathLike | Iterable[PathLike],
    *,
    jobs: int | None = None,
    memory: float | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> list[Result]:
    """A result for each photo in these files and folders, as `truewhite estimate` gives."""
    from truewhite.batch.session import Session

    session = Session.of({**options, "jobs": jobs, "memory": memory, "scheduler": scheduler})
    return list(session.run(session.plan(_as_paths(paths))))


@overload
def correct(photos: PathLike | Array, **options: Unpack[Options]) -> Array: ...


@overload
def correct(
    photos: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    overwrite: bool = False,
    jobs: int | None = None,
    memory: float | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> list[Result]: ...


@_checks_arguments
def correct(
    photos: PathLike | Iterable[PathLike] | Array,
    output: PathLike | None = None,
    *,
    overwrite: bool = False,
    jobs: int | None = None,
    memory: float | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> Array | list[Result]:
    """With `output`, write corrected copies as `truewhite correct` does, and return a result for each photo.

    Without it, return the corrected pixels of one file or array. The array itself is not changed.
    """
    from truewhite.batch.session import Session

    session = Session.of({**options, "jobs": jobs, "memory": memory, "scheduler": scheduler})
    check_flag("overwrite", overwrite)
    if output is not None:
        return list(session.run(session.plan(_as_paths(photos), as_path("output", output), bool(overwrite))))

    from truewhite.correction.photo import Balancer, corrected_pixels, opened

    settings = session.for_one_photo(path := _path_of(photos))
    if path:
        with opened(path) as source:
            return corrected_pixels(source, settings)
    picture = _as_picture(photos, copy=True)
    Balancer(settings)(picture)
    return picture.pixels


@_checks_arguments
def estimate_frames(frames: Iterable[PathLike | Array], model: PathLike) -> Estimate:
    """The light of a burst, by a model from `truewhite train --method luminance-net --variant frames`."""
    from truewhite.estimation.measure import estimate_light
    from truewhite.estimation.sampling import sample_photo

    settings, samples = Settings("luminance-net", model=model), []
    if isinstance(frames, str) or not isinstance(frames, Iterable):
        raise UsageError("frames must be a list of paths or arrays")
    for frame in frames:
        with _photo(frame) as (photo, _):
            samples.append(sample_photo(photo))
    if not samples:
        raise UsageError("there are no frames")
    return estimate_light(
        samples[0], settings, later_frames=[each for each in samples[1:] if each.usable.any()]
    )


@_checks_arguments
def recover_spectra(
    photo: PathLike | Array,
    model: PathLike | None = None,
    *,
    method: str = "auto",
    temperature: float | None = None,
    tint: float | None = None,
    grey: tuple[int, int, int, int] | None = None,
    calibration: bool = True,
    exposure: float = 0.0,
) -> Array:
    """Each pixel's reflectance (height, width, 31) from 400 to 700 nm, as `spectrum recover` gives."""
    import numpy as np

    from truewhite.batch.workers.machine import threads_for_one
    from truewhite.color.spectra import BANDS
    from truewhite.spectra.cube import recover
    from truewhite.spectra.model import read_model
    from truewhite.spectra.scene import scene_of

    settings, chosen = (
        Settings(method, temperature, tint, grey, exposure=exposure, calibration=calibration),
        read_model(None if model is None else as_path("model", model)),
    )
    with _photo(photo) as (read, source):
        scene = scene_of(read, chosen, settings, source)
        cube = np.empty((*scene.picture.upright().shape, len(BANDS)), np.float32)

        def put(first: int, spectra: Array) -> None:
            cube.reshape(-1, len(BANDS))[first : first + len(spectra)] = spectra

        recover(scene, put, threads_for_one())
    return cube


@contextmanager
def _photo(photo: PathLike | Array) -> Iterator[tuple[Raw | Picture, Source | None]]:
    from truewhite.correction.photo import opened, read_photo

    if path := _path_of(photo):
        with opened(path) as source:
            yield read_photo(source), source
    else:
        yield _as_picture(photo), None


def _path_of(photo: object) -> Path | None:
    return as_path("a photo", photo) if isinstance(photo, str | os.PathLike) else None


def _as_paths(paths: object) -> list[Path]:
    if getattr(paths, "ndim", 0) > 1:
        raise UsageError(
            "a batch takes paths; an array goes to estimate(array), or correct(array) with no output"
        )
    if isinstance(paths, str | bytes) or not isinstance(paths, Iterable):
        return [as_path("a photo", paths)]
    return [as_path("a photo", path) for path in paths]


def _as_picture(array: object, copy: bool = False) -> Picture:
    import numpy as np

    from truewhite.color.spaces import SRGB
    from truewhite.formats.picture import UNTAGGED_FLOAT, Picture, space_encoding

    try:
        pixels = np.array(array, order="C") if copy else np.asarray(array)
    except (TypeError, ValueError) as error:
        raise UsageError(f"expected a path or an array: {error}") from None
    if pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or pixels.size == 0:
        raise UsageError(f"expected a path, or an array of (height, width, 3 or 4), not of {pixels.shape}")
    alpha = 3 if pixels.shape[2] == 4 else None
    if pixels.dtype.kind == "f":
        return Picture(pixels, UNTAGGED_FLOAT, 1, alpha)
    if pixels.dtype.kind != "u" or pixels.itemsize > 2:
        raise UsageError(f"expected an array of uint8, uint16 or floats, not of {pixels.dtype}")
    return Picture(pixels, space_encoding(SRGB), np.iinfo(pixels.dtype).max, alpha)
