"""Decoding one TIFF page's pixels, and coding them again in the same layout."""

import math
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

import imagecodecs
import numpy as np
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC, PREDICTOR

from truewhite.color import Array
from truewhite.errors import TruewhiteError, unsupported
from truewhite.formats import tiff_structure
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.metadata import exif
from truewhite.formats.source import MAX_PIXELS, Source
from truewhite.formats.tiff_editor import Changes
from truewhite.formats.tiff_jpeg import check_complete, check_old_style
from truewhite.formats.tiff_structure import SHORT, Directory, Tag

_JPEG = (COMPRESSION.JPEG, COMPRESSION.OJPEG)
_DEFLATE = (COMPRESSION.ADOBE_DEFLATE, COMPRESSION.DEFLATE)
_LOSSLESS = (
    COMPRESSION.NONE,
    COMPRESSION.LZW,
    COMPRESSION.PACKBITS,
    COMPRESSION.LZMA,
    COMPRESSION.ZSTD,
    *_DEFLATE,
)
_OLD_JPEG_TAGS = range(512, 522)
_YCBCR_TAGS = (
    Tag.YCBCR_COEFFICIENTS,
    Tag.YCBCR_SUBSAMPLING,
    Tag.YCBCR_POSITIONING,
    Tag.REFERENCE_BLACK_WHITE,
)
_DAMAGED = "damaged or unsupported pixel data"
_STANDARD_LUMINANCE_SUM = 3688  # of the example table in ITU T.81, which libjpeg scales for its qualities


def open_page(source: Source, directory: Directory) -> tifffile.TiffPage:
    source.file.seek(0)
    with decoder_errors("damaged TIFF"):
        # With flags off, tifffile reads the file as it is, and not as some microscope's series.
        file = tifffile.TiffFile(source.file, name="", is_lsm=False, is_ndpi=False, is_scanimage=False)
        file.filehandle.seek(directory.offset)
        page = tifffile.TiffPage(file, index=0)
    if not _is_sound(page, directory):
        raise TruewhiteError("damaged: the tags that give the picture's layout make no sense")
    return page


def _is_sound(page: tifffile.TiffPage, directory: Directory) -> bool:
    """tifffile takes a tag of any type and count as it comes."""
    piece = (page.tilelength, page.tilewidth) if Tag.TILE_WIDTH in directory else (page.rowsperstrip,)
    sizes = (page.imagewidth, page.imagelength, page.imagedepth, page.samplesperpixel, *piece)
    codes = (page.compression, page.photometric, page.planarconfig, page.predictor, page.sampleformat)
    if not all(
        isinstance(number, int) for number in (*sizes, *codes, *page.dataoffsets, *page.databytecounts)
    ):
        return False
    return (
        min(sizes) > 0
        and math.prod(piece) <= MAX_PIXELS
        and page.planarconfig in (1, 2)
        and isinstance(page.extrasamples, tuple)
        and (page.imagewidth, page.imagelength)
        == (directory.integer(Tag.WIDTH), directory.integer(Tag.HEIGHT))
        and page.photometric in (directory.integer(Tag.PHOTOMETRIC), PHOTOMETRIC.YCBCR)
        and page.samplesperpixel == directory.integer(Tag.SAMPLES, page.samplesperpixel)
    )


def decode(source: Source, directory: Directory, page: tifffile.TiffPage) -> Array:
    """The pixels as (height, width, channels). YCbCr comes back as RGB."""
    if page.imagedepth != 1:
        raise unsupported("a TIFF of a 3D volume")
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        raise unsupported(f"TIFF compression {int(page.compression)}")
    is_jpeg, is_planar = page.compression == COMPRESSION.JPEG, page.planarconfig == 2
    if page.compression == COMPRESSION.OJPEG or (
        page.photometric == PHOTOMETRIC.YCBCR and (is_planar or not is_jpeg)
    ):
        pixels = _decode_by_libtiff(directory, page)
        if page.compression == COMPRESSION.OJPEG:
            check_old_style(directory, pixels)
        return pixels
    if is_jpeg and is_planar:  # each plane is a grey JPEG, which tifffile would try to read as RGB
        page = open_page(source, directory)
        page.photometric = PHOTOMETRIC.MINISBLACK
    if len(directory.segments()) < math.prod(page.chunked) and not page.is_tiled:  # tiles may be left out
        raise TruewhiteError("damaged: some of the picture's strips are missing")
    with decoder_errors(_DAMAGED):
        # A small buffer, or the whole compressed file would be held beside its pixels.
        stored = page.asarray(squeeze=False, maxworkers=source.threads, buffersize=1 << 23)
    if stored.shape != page.shaped:
        raise unsupported(f"a depth of {page.bitspersample} bits")
    if page.compression in (COMPRESSION.JPEG, COMPRESSION.JPEG_LOSSY):
        check_complete(source, page, stored[:, 0])
    return np.moveaxis(stored[:, 0, :, :, 0], 0, -1) if len(stored) > 1 else np.asarray(stored[0, 0])


def _decode_by_libtiff(directory: Directory, page: tifffile.TiffPage) -> Array:
    """libtiff knows YCbCr and old-style JPEG. It is given a copy that starts at this directory."""
    data = bytearray(directory.data)
    pointer = tiff_structure.layout(data)[0]
    pointer.pack_into(data, pointer.size, directory.offset)
    with decoder_errors(_DAMAGED):
        rgb = imagecodecs.tiff_decode(data, asrgb=True)[..., :3]
    if rgb.shape != (page.imagelength, page.imagewidth, 3):
        raise unsupported("this layout of YCbCr")
    # It also mirrors the picture by its orientation, though it never turns it.
    orientation = exif.orientation_in(directory)
    return np.array(
        rgb[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
    )


def encode(
    pixels: Array, directory: Directory, page: tifffile.TiffPage, threads: int
) -> tuple[Iterator[bytes | memoryview], Changes]:
    """The new strips or tiles, and the tags that must change with them."""
    changes: Changes = {Tag.FILL_ORDER: None, Tag.JPEG_TABLES: None}
    is_ycbcr = page.photometric == PHOTOMETRIC.YCBCR
    if is_ycbcr:
        changes |= dict.fromkeys(_YCBCR_TAGS) | {Tag.PHOTOMETRIC: (SHORT, [PHOTOMETRIC.RGB])}
    if page.compression == COMPRESSION.OJPEG:
        changes |= dict.fromkeys(_OLD_JPEG_TAGS)

    is_rgb = is_ycbcr or page.photometric == PHOTOMETRIC.RGB
    if page.compression in _JPEG and is_rgb and page.shaped[-1] == 3 and page.bitspersample == 8:
        changes |= {Tag.COMPRESSION: (SHORT, [COMPRESSION.JPEG]), Tag.PREDICTOR: None}
        if is_ycbcr:  # subsampling the colours a second time would blur them further
            changes |= {Tag.PHOTOMETRIC: (SHORT, [PHOTOMETRIC.YCBCR]), Tag.YCBCR_SUBSAMPLING: (SHORT, [1, 1])}
        code = partial(_code_jpeg, is_ycbcr=is_ycbcr, quality=_jpeg_quality(directory))
    else:
        compression, predictor = page.compression, page.predictor
        if compression not in _LOSSLESS:
            compression = COMPRESSION.ADOBE_DEFLATE
            changes[Tag.COMPRESSION] = (SHORT, [compression])
        if (
            is_ycbcr
            or compression != page.compression
            or compression in (COMPRESSION.NONE, COMPRESSION.PACKBITS)
        ):
            predictor, changes[Tag.PREDICTOR] = PREDICTOR.NONE, None
        order = tiff_structure.byte_order(directory.data)
        code = partial(
            _code, bits=page.bitspersample, order=order, predictor=predictor, compression=compression
        )

    def segments() -> Iterator[bytes | memoryview]:
        blocks = _blocks(pixels, page)
        if threads == 1 or page.compression == COMPRESSION.NONE:
            yield from map(code, blocks)
            return
        with ThreadPoolExecutor(threads) as pool:
            while batch := list(islice(blocks, 16 * threads)):
                yield from pool.map(code, batch)

    return segments(), changes


def _blocks(pixels: Array, page: tifffile.TiffPage) -> Iterator[Array]:
    height, width, channels = pixels.shape
    down, across = (page.tilelength, page.tilewidth) if page.is_tiled else (page.rowsperstrip, width)
    for plane in [pixels] if page.planarconfig == 1 else np.split(pixels, channels, axis=2):
        for y in range(0, height, down):
            for x in range(0, width, across):
                block = plane[y : y + down, x : x + across]
                if page.is_tiled and block.shape[:2] != (down, across):
                    block = np.pad(
                        block, ((0, down - len(block)), (0, across - block.shape[1]), (0, 0)), "edge"
                    )
                yield np.ascontiguousarray(block)


def _code(block: Array, bits: int, order: str, predictor: int, compression: int) -> bytes | memoryview:
    if predictor == PREDICTOR.HORIZONTAL:
        block = imagecodecs.delta_encode(block.view(f"u{block.itemsize}"), axis=1)
    if predictor > PREDICTOR.HORIZONTAL:
        block = tifffile.TIFF.PREDICTORS[predictor](block, axis=1)  # gives bytes in an order of its own
    elif bits != 8 * block.itemsize:
        packed = imagecodecs.packints_encode(block.ravel(), bits, runlen=block[0].size)
        block = np.frombuffer(packed, np.uint8).reshape(len(block), -1)
    elif (order == "<") != (sys.byteorder == "little"):
        block = block.byteswap()
    rows = block.reshape(len(block), -1).view(np.uint8)
    if compression == COMPRESSION.NONE:
        return rows.ravel().data
    # On photos, deflate's higher levels take twice as long and save next to nothing.
    return bytes(
        tifffile.TIFF.COMPRESSORS[compression](rows, **({"level": 3} if compression in _DEFLATE else {}))
    )


def _code_jpeg(block: Array, is_ycbcr: bool, quality: int) -> bytes | memoryview:
    stored = "YCBCR" if is_ycbcr else "RGB"
    return bytes(
        imagecodecs.jpeg8_encode(block, quality, colorspace="RGB", outcolorspace=stored, subsampling=(1, 1))
    )


def _jpeg_quality(directory: Directory) -> int:
    """The libjpeg quality whose luminance table is as fine as this page's."""
    start = directory.segments()[0][0]
    header = directory.value(Tag.JPEG_TABLES) + directory.data[start : start + 4096]
    at = header.find(b"\xff\xdb\0")
    if at < 0:
        return 95
    percent = 100 * sum(header[at + 5 : at + 69]) / _STANDARD_LUMINANCE_SUM
    return max(1, round(100 - percent / 2 if percent <= 100 else 5000 / percent))
