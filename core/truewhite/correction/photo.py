"""One photo from start to finish. Modules are imported as they are needed, to keep start-up short."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Protocol, cast

import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SPACES
from truewhite.errors import TruewhiteError, one_line_errors
from truewhite.estimation.measure import CameraOffset, estimate_light
from truewhite.estimation.sample import Grid, Sample
from truewhite.estimation.sampling import sample_photo
from truewhite.formats import raw
from truewhite.formats.file_types import Kind, kind_of
from truewhite.formats.picture import Picture, Recolor
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.source import Source, open_source
from truewhite.results import Estimate, PhotoInfo
from truewhite.settings import Settings
from truewhite.storage.cameras import cameras_for

if TYPE_CHECKING:
    from truewhite.estimation.chart import Greys

Watcher = Callable[[Raw | Picture, Estimate], None]
"""Shown each photo and its estimate, before the photo is changed."""
_ONE_BLOCK = Grid(1, 1)
_AROUND_MIDDLE_GREY = np.array([0.35, 0.55])


class _Format(Protocol):
    """What the modules for TIFF, JPEG and PNG each offer."""

    def read(self, source: Source) -> Picture: ...

    def rewrite(self, source: Source, out: BinaryIO, recolor: Recolor, record: bytes) -> list[str]: ...


def _format(kind: Kind) -> _Format:
    return cast(_Format, import_module(f"truewhite.formats.{kind}"))


@contextmanager
def opened(path: str | os.PathLike[str], *, threads: int = 1) -> Iterator[Source]:
    """A file to read in this process. Whatever goes wrong is told in one line that names it."""
    try:
        with one_line_errors(), open_source(Path(path), threads=threads) as source:
            yield source
    except TruewhiteError as error:
        error.args = (f"{os.fspath(path)}: {error}",)
        raise


def read_photo(source: Source) -> Raw | Picture:
    kind = kind_of(source.path, source.data)
    return raw.read(source) if kind == "raw" else _format(kind).read(source)


def estimate_photo(photo: Raw | Picture, settings: Settings, source: Source | None = None) -> Estimate:
    if settings.given:
        return estimate_light(sample_photo(photo, grid=_ONE_BLOCK), settings)
    sample = sample_photo(photo, settings.grey)
    if settings.method == "chart":
        from truewhite.correction.preview import greys_of

        return estimate_from_greys(sample, greys_of(photo), settings)
    return estimate_light(sample, settings, body_of(photo, source, settings) if source else None)


def estimate_from_greys(sample: Sample, greys: "Greys", settings: Settings) -> Estimate:
    found = estimate_light(
        replace(sample, rgb=greys.light[None, None], usable=np.ones((1, 1), bool)), settings
    )
    return found if greys.is_chart else replace(found, note="no chart: took its middle for a grey card")


def body_of(photo: Raw | Picture, source: Source, settings: Settings) -> CameraOffset | None:
    """The camera that took a RAW file, if it has been calibrated."""
    if not isinstance(photo, Raw) or not (cameras := cameras_for(settings)):
        return None
    from truewhite.formats.metadata.camera import camera_and_time

    name = camera_and_time(source.data)[0]
    return CameraOffset(name, cameras[name]) if name in cameras else None


def capture_of(photo: Raw | Picture, source: Source) -> PhotoInfo:
    from truewhite.formats.metadata.camera import camera_and_time

    sample = sample_photo(photo, grid=_ONE_BLOCK)
    as_shot, calibration = None if sample.as_shot is None else sample.as_shot.tolist(), sample.calibration
    matrices, temperatures = np.array(calibration.matrices).tolist(), list(calibration.temperatures)
    if isinstance(photo, Raw):
        model, gamma = (photo.of_model or photo.sensor).matrix(), 1.0
    else:
        dark, bright = photo.encoding.decode(_AROUND_MIDDLE_GREY.repeat(3).reshape(2, 3))[:, 1]
        model, gamma = calibration.matrix(), 1.0
        if bright > dark > 0:
            gamma = float(np.log(bright / dark) / np.diff(np.log(_AROUND_MIDDLE_GREY))[0])
    camera, time = camera_and_time(source.data)
    return PhotoInfo(
        camera,
        time,
        sample.is_raw,
        as_shot,
        matrices,
        temperatures,
        calibration.matrix_is_unknown,
        model.tolist(),
        gamma,
    )


def applied_light(estimate: Estimate) -> Array:
    return np.array(estimate.applied or estimate.illuminant)


class Balancer:
    """A `Recolor` for the pictures of one file: each gets its own light, and a preview its picture's."""

    def __init__(self, settings: Settings, threads: int = 1, watch: Watcher | None = None) -> None:
        self.estimates: list[Estimate] = []
        self.has_changed = False
        self._settings, self._threads, self._watch = settings, threads, watch
        self._adaptation: Array | None = None

    def __call__(self, picture: Picture) -> bool:
        from truewhite.correction.adapt import adapt, adaptation_to_white

        if not picture.is_preview:
            estimate = estimate_photo(picture, self._settings)
            self.estimates.append(estimate)
            if self._watch:
                self._watch(picture, estimate)
            self._adaptation = adaptation_to_white(picture.encoding.to_xyz @ applied_light(estimate))
        if self._adaptation is not None:
            adapt(picture, self._adaptation, self._threads)
            self.has_changed = True
        return self._adaptation is not None


def develop_file(
    source: Source, settings: Settings, bits: int = 16, watch: Watcher | None = None
) -> tuple[Array, Estimate]:
    from truewhite.correction.develop import develop

    sensor = raw.read(source)
    estimate = estimate_photo(sensor, settings, source)
    if watch:
        watch(sensor, estimate)
    light = applied_light(estimate)
    return develop(sensor, light, SPACES[settings.space], settings.exposure, bits, source.threads), estimate


class Outcome(NamedTuple):
    estimate: Estimate  # of the first picture
    notes: list[str]  # for the user
    unchanged: bool = False  # the pixels were copied as they are


def correct_file(source: Source, settings: Settings, out: BinaryIO, watch: Watcher | None = None) -> Outcome:
    """Write the corrected copy."""
    from truewhite.correction.provenance import make_record

    kind = kind_of(source.path, source.data)
    if kind == "raw":
        from truewhite.formats import developed, icc

        pixels, estimate = develop_file(source, settings, 8 if settings.format == "jpeg" else 16, watch)
        record = bytes(make_record(source, settings, is_raw=True, fell_back=estimate.method == "auto"))
        profile = icc.write_profile(SPACES[settings.space])
        return Outcome(estimate, developed.write(source, pixels, profile, settings.format, out, record))
    balancer = Balancer(settings, source.threads, watch)
    notes = _format(kind).rewrite(source, out, balancer, bytes(make_record(source, settings, is_raw=False)))
    pages = [f"page {n}: {e.note}" for n, e in enumerate(balancer.estimates[1:], start=2) if e.note]
    return Outcome(balancer.estimates[0], notes + pages, unchanged=not balancer.has_changed)


def corrected_pixels(source: Source, settings: Settings) -> Array:
    """The first picture of a file, corrected and upright."""
    kind = kind_of(source.path, source.data)
    if kind == "raw":
        return develop_file(source, settings)[0]
    picture = _format(kind).read(source)
    Balancer(settings, source.threads)(picture)
    return np.ascontiguousarray(picture.upright().stored())
