"""Taking out the lens distortion and the colour fringes that a DNG's opcodes describe."""

from collections.abc import Callable

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.formats.raw.warp import Frame, Warp

_STEPS = 300  # across the sensor, at which places are worked out; straight lines do for those between
_REACH = 2  # pixels, of cubic interpolation


def warped_tile(warp: Warp, tile: Frame, period: tuple[int, ...], read: Callable[[Frame], Array]) -> Array:
    """A tile of the picture. `read` gives the sensor's demosaiced colours, for whole periods of its pattern.

    They must still be the sensor's own colours, since each has its own warp.
    """
    step = max(1, len(warp.sensor.columns) // _STEPS)
    # One more point on each side keeps the enlarged grid straight up to the tile's edges.
    counts = [-(-len(span) // step) + 2 for span in tile]
    starts = (span.start - step for span in tile)
    padded = Frame(*(range(at, at + count * step) for at, count in zip(starts, counts, strict=True)))
    grids = [warp.source(padded.middles(*counts), plane) for plane in range(warp.planes)]
    source = warp.sensor.part_around(np.array(grids), _REACH)
    whole_periods = Frame(
        *(range(s.start - s.start % p, s.stop + -s.stop % p) for s, p in zip(source, period, strict=True))
    )
    colors = source.of(read(whole_periods), within=whole_periods)

    def moved(values: Array, grid: Array) -> Array:
        places = _pairs(grid - complex(source.columns.start, source.rows.start))
        places = tile.of(cv2.resize(places, None, fx=step, fy=step), within=padded)
        return cv2.remap(values, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    if len(grids) == 1:
        return moved(colors, grids[0])
    return cv2.merge([moved(each, grids[min(n, len(grids) - 1)]) for n, each in enumerate(cv2.split(colors))])


def warped_copy(warp: Warp, copy: Array, area: Frame) -> Array:
    """From a small copy of `warp.source_of(area)` to one of `area`."""
    places = _pairs(warp.places_in_copy(area, *copy.shape[:2]))
    return cv2.remap(copy, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _pairs(places: Array) -> Array:
    """As OpenCV takes them."""
    return places.astype(np.complex64)[..., None].view(np.float32)
