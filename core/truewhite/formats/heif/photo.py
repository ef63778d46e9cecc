"""HEIC and AVIF files. A corrected copy is the original's items, with new pixels in the colour pictures."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import BinaryIO

import cv2
import numpy as np

from truewhite.errors import NothingToBalance, TruewhiteError
from truewhite.formats.boxes import RECORD_BOX, box, boxes
from truewhite.formats.contents import Contents, exif_in
from truewhite.formats.heif.container import Container, read_container
from truewhite.formats.heif.image import ALPHA_TYPES, CODECS, Image, auxiliary_type
from truewhite.formats.jpeg import refresh_previews
from truewhite.formats.metadata import c2pa, xmp
from truewhite.formats.picture import Picture, Recolor
from truewhite.formats.segments import RECORD_PREFIX
from truewhite.formats.source import Buffer, Source

_XMP = b"application/rdf+xml"
_VIDEO = b"mpvd"  # the box of an Android motion photo
_VIDEO_POINTER = b"mpv2"
_SHAPE_TOLERANCE = 0.03
_PADDING = 4096  # bytes among the items' data that may belong to none
_AUXILIARY_NAMES = {b"gainmap": "gain map", b"depth": "depth map", b"auxid:2": "depth map", b"matte": "masks"}


def read(source: Source) -> Picture:
    image = _main_image(source.data)
    return _cropped(image.read(source), image)


def contents(data: Buffer) -> Contents:
    image = _main_image(data)
    file = image.file
    exif, packet = (file.items[n].data if n else b"" for n in (_about(file, b"Exif"), _about(file, _XMP)))
    return Contents(image.profile, exif_in(exif), packet, _extras(file, data))


def rewrite(source: Source, out: BinaryIO, recolor: Recolor, record: bytes) -> list[str]:
    image = _main_image(source.data)
    file, picture = image.file, image.read(source)
    copy = file.keeping(file.items)
    notes = _update_xmp(copy, source)
    if _recolor_image(image, picture, recolor, copy, source.threads):
        refresh = partial(refresh_previews, recolor=recolor, encoding=picture.encoding)
        for number, item in copy.items.items():
            if item.kind == b"Exif" or item.content_type == _XMP or _is_jpeg_preview(file, number):
                copy.items[number] = item._replace(data=refresh(item.data))
        failed = [n for n in _other_pictures(file) if not _refresh(n, image, picture, source, recolor, copy)]
        if failed:
            notes.append("a thumbnail or further picture in it could not be corrected, and was left out")
            gone = {*failed, *(tile for number in failed for tile in file.targets(number, b"dimg"))}
            copy = copy.keeping(n for n in copy.items if n not in gone or n in image.tiles)
    return list(dict.fromkeys(notes + _write(source.data, file, copy, out, record)))


def _main_image(data: Buffer) -> Image:
    if any(each.name == b"moov" for each in boxes(data)):
        raise NothingToBalance("an animation or a sequence of pictures is not supported")
    file = read_container(data)
    return Image(file, file.primary)


def _cropped(picture: Picture, image: Image) -> Picture:
    return replace(picture, pixels=np.ascontiguousarray(picture.pixels[image.framing.area]))


def _recolor_image(image: Image, whole: Picture, recolor: Recolor, copy: Container, threads: int) -> bool:
    """What is cropped off has no say in the estimate, but is corrected too: some viewers show it."""
    if not image.coding.is_lossless:
        whole = replace(whole, chroma_cell={420: (2, 2), 422: (1, 2)}.get(image.coding.chroma, (1, 1)))
    shown = _cropped(whole, image)
    if shown.shape == whole.shape:
        is_changed = recolor(whole)
    else:
        shown = replace(shown, pixels=shown.pixels.copy())
        is_changed = recolor(shown) and recolor(replace(whole, is_preview=True))
        whole.pixels[image.framing.area] = shown.pixels
    if is_changed:
        image.write(whole.pixels, copy, threads)
    return is_changed


def _refresh(
    number: int, main: Image, corrected: Picture, source: Source, recolor: Recolor, copy: Container
) -> bool:
    """Give another picture the main one's correction. Says whether it is now free of the old cast."""
    with suppress(TruewhiteError):
        image = Image(main.file, number)
        try:
            picture = replace(image.read(source, untagged=corrected.encoding), is_preview=True)
        except NothingToBalance:
            return True
        except TruewhiteError:  # libheif refuses Sony's thumbnails, which are a little larger than stated
            return _redraw(image, main, corrected, copy)
        _recolor_image(image, picture, recolor, copy, source.threads)
        return True
    return False


def _redraw(image: Image, main: Image, corrected: Picture, copy: Container) -> bool:
    """Make a thumbnail anew, if it shows the main picture in the same way."""
    (width, height), (full_width, full_height) = image.size, main.size
    is_alike = (
        main.number in image.file.targets(image.number, b"thmb")
        and (image.profile, image.framing.orientation) == (main.profile, main.framing.orientation)
        and 0 < width <= full_width
        and abs(height - width * full_height / full_width) < _SHAPE_TOLERANCE * height
    )
    if is_alike:
        image.write(cv2.resize(corrected.pixels, image.size, interpolation=cv2.INTER_AREA), copy, threads=1)
    return is_alike


def _other_pictures(file: Container) -> list[int]:
    """Thumbnails, and further photos such as the other half of a stereo pair. Not tiles, maps or masks."""
    thumbnails = {each.origin for each in file.references if each.kind == b"thmb"}
    parts = _parts_of_pictures(file)
    return [
        number
        for number, item in file.items.items()
        if item.kind in (b"grid", *CODECS) and number != file.primary and number not in parts
        if number in thumbnails or not item.is_hidden
    ]


def _parts_of_pictures(file: Container) -> set[int]:
    inputs = {number for each in file.references if each.kind == b"dimg" for number in each.targets}
    return inputs | {each.origin for each in file.references if each.kind == b"auxl"}


def _is_jpeg_preview(file: Container, number: int) -> bool:
    return file.items[number].kind == b"jpeg" and number not in _parts_of_pictures(file)


def _about(file: Container, kind: bytes) -> int | None:
    """The item with the main picture's EXIF or XMP. Gain maps and masks have XMP of their own."""
    found = (number for number, item in file.items.items() if kind in (item.kind, item.content_type))
    return next((n for n in found if file.primary in (file.targets(n, b"cdsc") or [file.primary])), None)


def _update_xmp(copy: Container, source: Source) -> list[str]:
    number = _about(copy, _XMP)
    packet, notes = xmp.for_copy(copy.items[number].data if number else b"", source.path)
    if number:
        copy.items[number] = copy.items[number]._replace(data=packet)
    elif packet:
        copy.describe(copy.primary, _XMP, packet)
    return notes


def _extras(file: Container, data: Buffer) -> tuple[str, ...]:
    found = ["gain map" for item in file.items.values() if item.kind == b"tmap"]
    for name in (auxiliary_type(file, each.origin) for each in file.references if each.kind == b"auxl"):
        if name not in ALPHA_TYPES:
            known = (words for part, words in _AUXILIARY_NAMES.items() if part in name)
            found.append(next(known, "editing data"))
    found += ["further pictures" for number in _other_pictures(file) if not file.targets(number, b"thmb")]
    found += ["video" for each in boxes(data) if each.name == _VIDEO]
    return tuple(dict.fromkeys(found))


def _write(data: Buffer, file: Container, copy: Container, out: BinaryIO, record: bytes) -> list[str]:
    """Other boxes stay at the end, from where a motion photo's video is looked for. Returns notes."""
    notes, others, end, video = [], bytearray(), 0, None
    unused = -sum(len(item.data) for item in file.items.values())
    for name, start, body in boxes(data):
        end, opening = body.stop, data[body.start : body.start + 16]
        if name == b"mdat":
            unused += min(end, len(data)) - body.start
        elif (name, opening) == (b"uuid", c2pa.BOX_UUID):
            notes.append(c2pa.NOTE)
        elif name not in (b"ftyp", b"meta") and not opening.startswith(RECORD_PREFIX):
            video = (body.start, len(others) + body.start - start) if name == _VIDEO else video
            others += data[start:end]
    if unused > _PADDING:
        notes.append(f"{unused:,} bytes that belong to none of its pictures or metadata were left out")
    size = out.write(copy.to_bytes(after_header=box(RECORD_BOX, record)))
    if video:  # Samsung also stores where it starts
        old, new = (_VIDEO_POINTER + place.to_bytes(4) for place in (video[0], size + video[1]))
        others = others.replace(old, new)
    out.write(others + data[end:])
    return notes
