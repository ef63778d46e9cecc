"""The layers that GIMP gets for two lights, or for a faded print."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from truewhite.batch.workers.machine import threads_for_one
from truewhite.color import Array
from truewhite.correction.apply import apply
from truewhite.correction.correction import Correction
from truewhite.correction.shares import Shares
from truewhite.correction.tiles import Area, for_each, linear_values, tiles_of
from truewhite.estimation.light_map import LightMap
from truewhite.formats.picture import Picture


class NewLayer(NamedTuple):
    name: str
    pixels: Array
    mask: Array | None = None  # (height, width), of the same type as the pixels


def layers_for(picture: Picture, correction: Correction) -> list[NewLayer]:
    """From the bottom up. GIMP blends layers in linear light, as `apply` blends two lights."""
    copies = [
        apply(replace(picture, pixels=picture.pixels.copy()), each, threads=threads_for_one()).pixels
        for each in correction.for_each_light()
    ]
    if not correction.light_map:
        return [NewLayer("Restored" if correction.restoration else "Corrected", copies[0])]
    mask = _mask(picture, correction.light_map)
    return [NewLayer("For the cooler light", copies[0]), NewLayer("For the warmer light", copies[1], mask)]


def _mask(picture: Picture, light_map: LightMap) -> Array:
    shares, mask = Shares(picture, light_map), np.empty(picture.shape, picture.pixels.dtype)

    def fill(area: Area) -> None:
        share = shares.at((area[0].start, area[1].start), linear_values(picture, picture.pixels[area]))
        mask[area] = share if picture.is_float else np.rint(share * np.float64(picture.white_level))

    for_each(fill, tiles_of(picture.shape), threads_for_one())
    return mask
