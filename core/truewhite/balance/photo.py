"""One photo from start to finish. Modules are imported as they are needed, to keep start-up short."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import BinaryIO, Protocol, cast

import numpy as np

from truewhite.balance.sampling import Rectangle, sample_picture, sample_raw
from truewhite.color import Array
from truewhite.color.spaces import SPACES
from truewhite.errors import TruewhiteError
from truewhite.files import raw
from truewhite.files.kinds import Kind, kind_of
from truewhite.files.picture import Picture, Recolor
from truewhite.files.source import Source, open_source
from truewhite.illuminant.estimate import estimate_light
from truewhite.illuminant.sample import Sample
from truewhite.results import Estimate
from truewhite.settings import Settings


class _Format(Protocol):
    """What the modules for TIFF, JPEG and PNG each offer."""

    def read(self, source: Source) -> Picture: ...

    def rewrite(self, source: Source, out: BinaryIO, recolor: Recolor, record: bytes) -> list[str]: ...


def _format(kind: Kind) -> _Format:
    return cast(_Format, import_module(f"truewhite.files.{kind}"))


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Decoders fail on damaged files in every way that Python has. Callers see one kind of error."""
    try:
        yield
    except MemoryError:
        raise TruewhiteError("out of memory") from None
    except OSError as error:
        raise TruewhiteError(error.strerror or str(error)) from error
    except TruewhiteError:
        raise
    except Exception as error:
        raise TruewhiteError(f"damaged or unsupported: {' '.join(str(error).split())}") from error


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Source]:
    """A file to read in this process. Whatever goes wrong is told in one line that names it."""
    try:
        with one_line_errors(), open_source(Path(path)) as source:
            yield source
    except TruewhiteError as error:
        error.args = (f"{os.fspath(path)}: {error}",)
        raise


def estimate_picture(picture: Picture, settings: Settings) -> Estimate:
    return estimate_light(sample_picture(picture, settings.grey), settings)


def sample_file(source: Source, rectangle: Rectangle | None = None) -> Sample:
    kind = kind_of(source.path, source.data)
    if kind == "raw":
        return sample_raw(raw.read(source), rectangle)
    return sample_picture(_format(kind).read(source), rectangle)


def estimate_file(source: Source, settings: Settings) -> Estimate:
    return estimate_light(sample_file(source, settings.grey), settings)


class Balancer:
    """A `Recolor` for the pictures of one file: each gets its own light, and a preview its picture's."""

    def __init__(self, settings: Settings, threads: int = 1) -> None:
        self.estimates: list[Estimate] = []
        self._settings, self._threads = settings, threads
        self._adaptation: Array | None = None

    def __call__(self, picture: Picture) -> bool:
        from truewhite.balance.rendered import adapt, adaptation_to_white

        if not picture.is_preview:
            self.estimates.append(estimate_picture(picture, self._settings))
            self._adaptation = adaptation_to_white(picture.encoding.to_xyz @ self.estimates[-1].illuminant)
        if self._adaptation is not None:
            adapt(picture, self._adaptation, self._threads)
        return self._adaptation is not None


def develop_file(source: Source, settings: Settings, bits: int = 16) -> tuple[Array, Estimate]:
    from truewhite.balance.develop import develop

    sensor = raw.read(source)
    estimate = estimate_light(sample_raw(sensor, settings.grey), settings)
    light = np.array(estimate.illuminant)
    return develop(sensor, light, SPACES[settings.space], settings.exposure, bits, source.threads), estimate


def correct_file(source: Source, settings: Settings, out: BinaryIO) -> tuple[Estimate, list[str]]:
    """Write the corrected copy. Returns the estimate of the first picture, and notes for the user."""
    from truewhite.files.stamp import make_stamp, source_digest

    kind = kind_of(source.path, source.data)
    record = bytes(make_stamp(source.path, source_digest(source), settings, kind == "raw"))
    if kind == "raw":
        from truewhite.files import developed

        pixels, estimate = develop_file(source, settings, 8 if settings.format == "jpeg" else 16)
        return estimate, developed.write(source, pixels, SPACES[settings.space], settings.format, out, record)
    balancer = Balancer(settings, source.threads)
    notes = _format(kind).rewrite(source, out, balancer, record)
    pages = [f"page {n}: {e.note}" for n, e in enumerate(balancer.estimates[1:], start=2) if e.note]
    return balancer.estimates[0], notes + pages


def corrected_pixels(source: Source, settings: Settings) -> Array:
    """The first picture of a file, corrected and upright."""
    from truewhite.files.orientation import upright_view

    kind = kind_of(source.path, source.data)
    if kind == "raw":
        return develop_file(source, settings)[0]
    picture = _format(kind).read(source)
    Balancer(settings, source.threads)(picture)
    pixels = (
        picture.pixels if picture.indices is None else picture.pixels[0].take(picture.indices, 0, mode="clip")
    )
    return np.ascontiguousarray(upright_view(pixels, picture.orientation))
