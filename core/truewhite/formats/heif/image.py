"""One picture in a HEIF file: a coded item, or a grid of them.

The decoder gets a file with nothing but this picture as it is stored. So no fault in the metadata can stop
it, and it cannot turn the picture, which would then be turned twice.
"""

import struct
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from itertools import product

import numpy as np

from truewhite.color import Array
from truewhite.errors import NothingToBalance, TruewhiteError, unsupported
from truewhite.formats import cicp, icc
from truewhite.formats.boxes import Fields
from truewhite.formats.contents import encoding_of
from truewhite.formats.decoders import refuse_zero_filled
from truewhite.formats.depth import filled, with_bits
from truewhite.formats.heif.coding import Coding, Colors
from truewhite.formats.heif.container import Container, Property, read_container
from truewhite.formats.heif.framing import TRANSFORMS, framing_of
from truewhite.formats.picture import Encoding, Picture
from truewhite.formats.quality import quality_for
from truewhite.formats.source import Source

CODECS = {b"hvc1": "truewhite.formats.heif.hevc", b"av01": "truewhite.formats.heif.av1"}
ALPHA_TYPES = (b"urn:mpeg:hevc:2015:auxid:1", b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha")
_OF_LAYERS = (b"a1lx", b"a1op", b"lsel")  # a copy has just one layer


class Image:
    def __init__(self, file: Container, number: int) -> None:
        self.file, self.number = file, number
        self.is_grid = file.items[number].kind == b"grid"
        self.tiles = file.targets(number, b"dimg") if self.is_grid else [number]
        if not self.tiles or not set(self.tiles) <= file.items.keys():
            raise TruewhiteError("damaged: tiles of the picture are missing")
        kind = file.items[self.tiles[0]].kind
        if kind not in CODECS:
            raise unsupported(f"HEIF with a picture of the type {kind.decode('latin-1')!a}")
        self.codec = import_module(CODECS[kind])
        self.size, self.tile_size = _size(file, number), _size(file, self.tiles[0])
        self.framing = framing_of(file.properties[number], *self.size)

    @cached_property
    def coding(self) -> Coding:
        named = self._find(b"colr", b"nclx")
        colors = None
        if len(named) > 10:
            primaries, transfer, matrix, flags = struct.unpack_from(">3HB", named, 4)
            colors = Colors(primaries, transfer, matrix, is_full_range=flags > 127)
        coding: Coding = self.codec.coding_of(self._alone, self._find(self.codec.CONFIGURATION), colors)
        return coding

    @property
    def profile(self) -> bytes:
        """Its ICC profile outranks its code points."""
        colors, name = self.coding.colors, self.codec.NAME
        cicp.refuse_hdr(colors.transfer, name)
        return self._own_profile or icc.write_profile(cicp.space_of(colors.primaries, colors.transfer, name))

    def read(self, source: Source, untagged: Encoding | None = None) -> Picture:
        """All of its stored pixels, also those that its `framing` crops off."""
        columns, rows = self._grid()
        width, height = self.tile_size[0] * columns, self.tile_size[1] * rows
        source.reserve_for(width, height, bytes_per_pixel=16 if self.is_grid else 48)
        if self.coding.chroma == 400:
            raise NothingToBalance("a greyscale picture has no RGB colour to balance")
        is_tagged = self._own_profile or self.coding.colors.transfer != cicp.UNSPECIFIED
        encoding = untagged if untagged and not is_tagged else encoding_of(self.profile, self.codec.NAME)
        for number in self.tiles:
            refuse_zero_filled(self.file.items[number].data)
        pixels = self.codec.decode(self._alone, source.threads)
        if (
            pixels.ndim != 3
            or pixels.shape[1::-1] != self.size
            or (pixels.itemsize > 1) != (self.coding.bits > 8)
        ):
            raise TruewhiteError("damaged: the picture is not as its header says")
        alpha = 3 if pixels.shape[2] == 4 else None
        return Picture(
            filled(pixels, self.coding.bits),
            encoding,
            256**pixels.itemsize - 1,
            alpha,
            premultiplied=bool(alpha and self.file.targets(self.number, b"prem")),
            orientation=self.framing.orientation,
        )

    def write(self, pixels: Array, copy: Container, threads: int) -> None:
        """Put new pixels into a copy of the file. Alpha is an item of its own, which stays."""
        if self.coding.bits not in (8, 10, 12):
            raise unsupported(f"a copy of a {self.coding.bits}-bit {self.codec.NAME}")
        colors = with_bits(pixels, 8 * pixels.itemsize, self.coding.bits)[..., :3]
        quality, (columns, rows), (width, height) = self.quality(colors), self._grid(), self.tile_size
        for number, (row, column) in zip(self.tiles, product(range(rows), range(columns)), strict=True):
            tile = colors[row * height : (row + 1) * height, column * width : (column + 1) * width]
            if tile.shape[:2] != (height, width):
                tile = np.pad(tile, [(0, height - tile.shape[0]), (0, width - tile.shape[1]), (0, 0)], "edge")
            self._put(self._coded(tile, quality, threads), number, copy)
        for number in {self.number, *self.tiles}:
            copy.properties[number] = [self._with_range(each) for each in copy.properties[number]]

    def quality(self, colors: Array) -> int:
        """That which gives these pixels about the size of the old ones."""

        def coded_size(sample: Array, quality: int) -> int:
            coded = self._coded(sample, quality, threads=1)
            return len(coded.items[coded.primary].data)

        size = sum(len(self.file.items[number].data) for number in self.tiles)
        return 100 if self.coding.is_lossless else quality_for(size, colors, coded_size, self.codec.QUALITIES)

    def _coded(self, pixels: Array, quality: int, threads: int) -> Container:
        return read_container(self.codec.encode(pixels, self.coding, quality, threads))

    def _put(self, coded: Container, number: int, copy: Container) -> None:
        copy.items[number] = copy.items[number]._replace(data=coded.items[coded.primary].data)
        new = {name: coded.find(coded.primary, name) for name in (self.codec.CONFIGURATION, b"ispe")}
        kept = (each for each in copy.properties[number] if each.name not in _OF_LAYERS)
        properties = [each._replace(body=new.get(each.name, each.body)) for each in kept]
        if (size := _size(coded, coded.primary)) != self.tile_size:  # x265 pads odd and tiny pictures
            if self.is_grid:
                raise unsupported(f"a copy of a {self.codec.NAME} with such small or odd tiles")
            described = [each for each in properties if each.name not in TRANSFORMS]
            turns = [each for each in properties if each.name in (b"irot", b"imir")]
            properties = [*described, self.framing.as_crop(*size), *turns]
        copy.properties[number] = properties

    def _with_range(self, old: Property) -> Property:
        if old.name == b"colr" and old.body.startswith(b"nclx"):
            return old._replace(body=old.body[:10] + bytes([128 * self.coding.colors.is_full_range]))
        return old

    def _grid(self) -> tuple[int, int]:
        """How many columns and rows of tiles it has."""
        if not self.is_grid:
            return 1, 1
        fields = Fields(self.file.items[self.number].data)
        _, flags, last_row, last_column = fields.take(4)
        size = tuple(fields.number(4 if flags % 2 else 2) for _ in range(2))
        counts = last_column + 1, last_row + 1
        sides = zip(size, self.tile_size, counts, strict=True)
        fits = all(tile * (count - 1) < side <= tile * count for side, tile, count in sides)
        is_even = {_size(self.file, tile) for tile in self.tiles} == {self.tile_size}
        if not (fits and is_even and size == self.size and len(self.tiles) == counts[0] * counts[1]):
            raise TruewhiteError("damaged: its tiles do not make up the picture")
        return counts

    def _find(self, name: bytes, start: bytes = b"") -> bytes:
        """A grid may leave a property to its tiles."""
        return self.file.find(self.number, name, start) or self.file.find(self.tiles[0], name, start)

    @property
    def _own_profile(self) -> bytes:
        return (self._find(b"colr", b"prof") or self._find(b"colr", b"rICC"))[4:]

    @cached_property
    def _alone(self) -> bytes:
        file, own = self.file, {self.number, *self.tiles}
        alphas = [
            origin
            for kind, origin, targets in file.references
            if kind == b"auxl" and own.intersection(targets) and auxiliary_type(file, origin) in ALPHA_TYPES
        ]
        wanted = own.union(alphas, *(file.targets(alpha, b"dimg") for alpha in alphas))
        alone = file.keeping(number for number in file.items if number in wanted)
        return replace(
            alone,
            primary=self.number,
            items=alone.items | {self.number: file.items[self.number].shown()},
            properties={
                n: [p for p in file.properties.get(n, ()) if p.name not in TRANSFORMS] for n in alone.items
            },
            references=[each for each in alone.references if each.kind in (b"dimg", b"auxl")],
            header={b"hdlr": file.header[b"hdlr"]},
        ).to_bytes()


def auxiliary_type(file: Container, number: int) -> bytes:
    """The name of what an item adds to a picture, such as its depth."""
    return file.find(number, b"auxC")[4:].partition(b"\0")[0]


def _size(file: Container, number: int) -> tuple[int, int]:
    fields = Fields(file.find(number, b"ispe"))
    fields.version_and_flags()
    return fields.number(4), fields.number(4)
