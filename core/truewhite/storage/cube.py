"""Writing a cube of spectra piece by piece, as a floating-point TIFF or as ENVI's pair of files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import BinaryIO

import tifffile

from truewhite.color import Array
from truewhite.color.spectra import BANDS
from truewhite.formats.file_types import SUFFIXES
from truewhite.storage.outputs import open_output, write_output
from truewhite.storage.record import NO_ORIGINAL

VERSION = 1
_ENVI_SUFFIXES = (".hdr", ".img")
CUBE_SUFFIXES = (*SUFFIXES["tiff"], *_ENVI_SUFFIXES)
_PIXEL_SIZE = 4 * len(BANDS)
_GDAL_METADATA = 42112
_NAMES = [f"{band} nm" for band in BANDS]


def cube_files(path: Path) -> list[Path]:
    """The files that make up a cube: one TIFF, or ENVI's data file and then its header."""
    if path.suffix.lower() not in _ENVI_SUFFIXES:
        return [path]
    return [
        path if path.suffix.lower() == suffix else path.with_suffix(suffix) for suffix in _ENVI_SUFFIXES[::-1]
    ]


@contextmanager
def open_cube(path: Path, shape: tuple[int, int], overwrite: bool) -> Iterator[Callable[[int, Array], None]]:
    """Yields `put(first, spectra)`, which writes spectra from pixel number `first` on. It is thread-safe."""
    values, *header = cube_files(path)
    lock = Lock()
    with open_output(values, overwrite) as file:
        start = 0 if header else _start_tiff(file, shape)

        def put(first: int, spectra: Array) -> None:
            with lock:
                file.seek(start + first * _PIXEL_SIZE)
                file.write(spectra.astype("<f4", order="C", copy=False).data)

        yield put
        if not header:
            file.seek(start + shape[0] * shape[1] * _PIXEL_SIZE)
            file.write(bytes(NO_ORIGINAL))
    if header:
        write_output(header[0], _envi_header(shape).encode(), overwrite)


def _start_tiff(file: BinaryIO, shape: tuple[int, int]) -> int:
    """Write the TIFF without its values, and return the offset at which they belong."""
    labels = "".join(
        f'<Item name="DESCRIPTION" sample="{number}" role="description">{name}</Item>'
        f'<Item name="wavelength" sample="{number}">{band}</Item>'
        f'<Item name="wavelength_units" sample="{number}">Nanometers</Item>'
        for number, (band, name) in enumerate(zip(BANDS, _NAMES, strict=True))
    )
    is_bigtiff = shape[0] * shape[1] * _PIXEL_SIZE > 2**32 - 2**25
    with tifffile.TiffWriter(file, bigtiff=is_bigtiff, byteorder="<") as tiff:
        place = tiff.write(
            shape=(*shape, len(BANDS)),
            dtype="<f4",
            photometric="minisblack",
            planarconfig="contig",
            rowsperstrip=max(1, 8192 // shape[1]),
            software="Truewhite",
            metadata={"truewhite_cube": VERSION, "axes": "YXS", "wavelengths": BANDS.tolist()},
            extratags=[(_GDAL_METADATA, "s", 0, f"<GDALMetadata>{labels}</GDALMetadata>", True)],
            returnoffset=True,
        )
    assert place is not None
    return place[0]


def _envi_header(shape: tuple[int, int]) -> str:
    fields = {
        "description": f"{{Reflectance recovered by Truewhite, cube version {VERSION}}}",
        "samples": shape[1],
        "lines": shape[0],
        "bands": len(BANDS),
        "header offset": 0,
        "file type": "ENVI Standard",
        "data type": 4,
        "interleave": "bip",
        "byte order": 0,
        "wavelength units": "Nanometers",
        "wavelength": f"{{{', '.join(map(str, BANDS))}}}",
        "band names": f"{{{', '.join(_NAMES)}}}",
    }
    return "ENVI\n" + "".join(f"{name} = {value}\n" for name, value in fields.items())
