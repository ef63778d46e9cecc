"""TIFF files: which pages hold colour, what their values mean, and the corrected copy."""

from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

import numpy as np
import tifffile
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from truewhite import formats
from truewhite.color import Array
from truewhite.color.spaces import PROPHOTO, SRGB
from truewhite.color.xyz import D50, lab_to_xyz, xyz_to_lab
from truewhite.errors import NothingToBalance, TruewhiteError, unsupported
from truewhite.formats import icc, tiff_pixels, tiff_structure
from truewhite.formats.metadata import exif, xmp
from truewhite.formats.picture import UNTAGGED_FLOAT, Encoding, Picture, Recolor, space_encoding
from truewhite.formats.source import Source
from truewhite.formats.tiff_editor import TiffEditor
from truewhite.formats.tiff_structure import LONG, SHORT, Directory, Tag

_LAB = (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB)
_COLOR = (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR, *_LAB)
_NAMES: dict[int, str] = {
    PHOTOMETRIC.MINISWHITE: "greyscale",
    PHOTOMETRIC.MINISBLACK: "greyscale",
    PHOTOMETRIC.CIELAB: "greyscale",
    PHOTOMETRIC.SEPARATED: "CMYK",
}
_STRIP_BYTES = 1 << 20


def read(source: Source) -> Picture:
    """The first full-size page in colour."""
    main = _color_pages(list(tiff_structure.directories(source.data)))[0]
    _reserve(source, [main])
    return _decode(source, main, tiff_pixels.open_page(source, main), None)


def rewrite(source: Source, out: BinaryIO, recolor: Recolor, record: bytes) -> list[str]:
    directories = list(tiff_structure.directories(source.data))
    pages = _color_pages(directories)
    _reserve(source, pages)
    editor, notes, encoding = TiffEditor(source, directories, out), [], None
    previous = None
    for directory in set(directories) - set(pages):
        editor.keep_pixels(directory)
    for directory in pages:
        page = tiff_pixels.open_page(source, directory)
        is_preview = previous is not None and (_is_reduced(directory) or _is_half_of(directory, previous))
        previous = directory
        picture = _decode(source, directory, page, encoding if is_preview else None)
        encoding = picture.encoding if not is_preview and page.photometric == PHOTOMETRIC.RGB else encoding
        if not recolor(replace(picture, is_preview=is_preview)):
            editor.keep_pixels(directory)
            continue
        if directory is pages[0]:
            for start, end in editor.metadata:
                editor.write_at(
                    start,
                    formats.jpeg.refresh_previews(source.data[start:end], recolor, space_encoding(SRGB)),
                )
        _store(editor, directory, page, picture, source.threads)
        if _has_layers(directory):
            # Photoshop would open the layers, which still have the cast, and ignore the corrected picture.
            editor.remove(directory, Tag.PHOTOSHOP_LAYERS)
            notes = ["the copy is flattened: Photoshop layers stay only in the original"]
        del picture  # before the next page is decoded
    own = b""
    with suppress(TruewhiteError):  # the tag may point out of the file
        own = directories[0].value(Tag.XMP)
    packet, more = xmp.for_copy(own, source.path)
    if packet != own:
        editor.replace_xmp(xmp.without_thumbnails(packet))
    editor.finish(record)
    return list(dict.fromkeys(notes + editor.notes + more))


def write_new(template: Source, pixels: Array, out: BinaryIO, record: bytes) -> None:
    """Write pixels with the metadata of `template`, an uncompressed TIFF of their type and any size."""
    directory = tiff_structure.first_directory(template.data)
    editor = TiffEditor(template, [directory], out)
    height, width = pixels.shape[:2]
    rows = max(1, _STRIP_BYTES // pixels[0].nbytes)
    editor.replace_pixels(directory, (pixels[y : y + rows].data.cast("B") for y in range(0, height, rows)))
    editor.change(
        directory,
        {Tag.WIDTH: (LONG, [width]), Tag.HEIGHT: (LONG, [height]), Tag.ROWS_PER_STRIP: (LONG, [rows])},
    )
    editor.finish(record)


def _has_layers(directory: Directory) -> bool:
    start, end = directory.span(Tag.PHOTOSHOP_LAYERS) or (0, 0)
    # A block's name is stored in the file's byte order.
    blocks = (b"8BIMLayr", b"8BIMLr16", b"8BIMLr32", b"MIB8ryaL", b"MIB861rL", b"MIB823rL")
    return any(directory.data.find(block, start, end) >= 0 for block in blocks)


def _is_reduced(directory: Directory) -> bool:
    return bool(directory.integer(Tag.SUBFILE_TYPE) & 1)


def _is_half_of(page: Directory, previous: Directory) -> bool:
    """ImageMagick does not mark the levels of a pyramid as reduced."""
    return all(abs(2 * page.integer(tag) - previous.integer(tag)) <= 1 for tag in (Tag.WIDTH, Tag.HEIGHT))


def _color_pages(directories: list[Directory]) -> list[Directory]:
    """The pages to correct, the main one first, because previews take its correction."""
    pictures = [d for d in directories if d.segment_tags()[0] in d]
    if not pictures:
        raise TruewhiteError("damaged: the TIFF holds no picture")
    for directory in pictures:
        directory.check_complete()
    full = [d for d in pictures if not _is_reduced(d)] or pictures
    main = next(filter(_has_color, full), None)
    if main is None:
        photometric = full[0].integer(Tag.PHOTOMETRIC)
        if photometric not in _NAMES:
            raise unsupported(f"TIFF colour model {photometric}")
        name = "bilevel" if full[0].integer(Tag.BITS, 1) == 1 else _NAMES[photometric]
        raise NothingToBalance(f"a {name} picture has no RGB colour to balance")
    return [main, *(d for d in pictures if d is not main and _has_color(d))]


def _has_color(directory: Directory) -> bool:
    photometric = directory.integer(Tag.PHOTOMETRIC)
    return photometric == PHOTOMETRIC.PALETTE or (
        photometric in _COLOR and directory.integer(Tag.SAMPLES, 1) >= 3
    )


def _reserve(source: Source, pages: list[Directory]) -> None:
    largest = max(pages, key=lambda page: page.integer(Tag.WIDTH) * page.integer(Tag.HEIGHT))
    # One huge strip is held a second time while it is coded.
    copies = 3 if len(largest.segments()) < 8 and largest.integer(Tag.COMPRESSION, 1) != 1 else 1.1
    size = largest.integer(Tag.SAMPLES, 1) * -(-largest.integer(Tag.BITS, 8) // 8)
    source.reserve_for(largest.integer(Tag.WIDTH), largest.integer(Tag.HEIGHT), copies * size)


def _decode(
    source: Source, directory: Directory, page: tifffile.TiffPage, untagged: Encoding | None
) -> Picture:
    if not isinstance(page.bitspersample, int) or page.bitspersample == 24:
        raise unsupported(f"a depth of {page.bitspersample} bits")
    pixels = tiff_pixels.decode(source, directory, page)
    if pixels.shape[2] < 3 and page.photometric != PHOTOMETRIC.PALETTE:
        raise TruewhiteError("damaged: the picture lacks some of its colours")
    if pixels.dtype.kind not in "uif" and page.photometric != PHOTOMETRIC.PALETTE:
        raise unsupported(f"the pixel type {pixels.dtype}")
    orientation = exif.orientation_in(directory)
    if page.photometric in _LAB:
        pixels = pixels.view(f"u{pixels.itemsize}")
        encoding = _lab_encoding(page.bitspersample, is_signed=page.photometric == PHOTOMETRIC.CIELAB)
    elif profile := directory.value(Tag.ICC):
        encoding = icc.read_profile(profile)
    elif pixels.dtype.kind == "f":
        encoding = UNTAGGED_FLOAT
    else:
        encoding = untagged or space_encoding(exif.color_space(source.data))

    if page.photometric == PHOTOMETRIC.PALETTE:
        colors = directory.integers(Tag.COLOR_MAP)
        if not colors or len(colors) % 3 or not 0 <= min(colors) <= max(colors) <= 65535:
            raise TruewhiteError("damaged: the TIFF has no palette")
        palette = np.array(colors, np.uint16).reshape(3, -1).T[None].copy()
        top = 65535 if palette.max() > 255 else 255  # some writers store 8-bit colours
        indices = pixels[..., 0].view(f"u{pixels.itemsize}")
        return Picture(palette, encoding, top, indices=indices, orientation=orientation)
    extras = list(page.extrasamples or (EXTRASAMPLE.UNASSALPHA,))[: pixels.shape[2] - 3]
    alpha = next((3 + i for i, extra in enumerate(extras) if extra != EXTRASAMPLE.UNSPECIFIED), None)
    premultiplied = EXTRASAMPLE.ASSOCALPHA in extras and not encoding.is_lab
    top = {"f": 1, "u": 2**page.bitspersample - 1, "i": 2 ** (page.bitspersample - 1) - 1}[pixels.dtype.kind]
    return Picture(pixels, encoding, top, alpha, premultiplied, orientation=orientation)


def _store(
    editor: TiffEditor, directory: Directory, page: tifffile.TiffPage, picture: Picture, threads: int
) -> None:
    if picture.indices is not None:
        editor.keep_pixels(directory)
        editor.change(directory, {Tag.COLOR_MAP: (SHORT, picture.pixels[0].T.ravel().tolist())})
    else:
        segments, changes = tiff_pixels.encode(picture.pixels, directory, page, threads)
        editor.replace_pixels(directory, segments)
        editor.change(directory, changes)


def _lab_encoding(bits: int, is_signed: bool) -> Encoding:
    """Lab as linear ProPhoto RGB. The stored a and b are two's complement, or else offset by 128."""
    top, unit, half = 2**bits - 1, 2 ** (bits - 8), 2 ** (bits - 1)
    to_xyz = PROPHOTO.to_xyz(D50)
    shift = half if is_signed else 0

    def decode(values: Array) -> Array:
        chroma = ((np.rint(values[..., 1:] * top) + shift) % (top + 1) - half) / unit
        lab = np.concatenate([values[..., :1] * 100, chroma], axis=-1)
        return np.asarray(lab_to_xyz(lab) @ np.linalg.inv(to_xyz).T)

    def encode(linear: Array) -> Array:
        lab = xyz_to_lab(linear @ to_xyz.T)
        chroma = (np.clip(np.rint(lab[..., 1:] * unit) + half, 0, top) + shift) % (top + 1)
        return np.concatenate([lab[..., :1] / 100, chroma / top], axis=-1)

    return Encoding(PROPHOTO.to_xyz(), decode, encode, is_lab=True)
