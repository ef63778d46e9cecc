"""Taking the Sample of sensor data or of a rendered picture."""

from functools import reduce

import numpy as np

from truewhite.checks import Rectangle
from truewhite.color import Array
from truewhite.estimation.sample import (
    CLIPPED,
    EMPTY,
    EMPTY_IN_8_BITS,
    FOR_ESTIMATORS,
    Grid,
    Reader,
    Sample,
    sample_grid,
)
from truewhite.formats.orientation import (
    in_upright_order,
    is_sideways,
    stored_area,
    stored_view,
    upright_view,
)
from truewhite.formats.picture import Picture
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.raw.warp import Frame
from truewhite.formats.reading import Photo


def sample_photo(photo: Photo, rectangle: Rectangle | None = None, grid: Grid = FOR_ESTIMATORS) -> Sample:
    if isinstance(photo, Raw):
        return _sample_raw(photo, rectangle, grid)
    return _sample_picture(photo, rectangle, grid)


def overview(photo: Photo, side: int, block: int = 4) -> Sample:
    """A sample in the photo's own proportions, with at most `side` blocks along its longer side."""
    width, height = photo.size
    side = min(side, max(height, width))
    if isinstance(photo, Raw):
        period = 1 if photo.pattern is None else max(photo.pattern.shape)
        side = min(side, int(max(height, width) / max(photo.stretch) / period))
    scale = side / max(height, width)
    return sample_photo(photo, grid=Grid(max(1, int(height * scale)), max(1, int(width * scale)), block))


def _sample_raw(raw: Raw, rectangle: Rectangle | None, grid: Grid) -> Sample:
    def read(rows: Array, columns: Array) -> tuple[Array, Array]:
        values = raw.linear(rows, columns)
        clipped = values >= raw.saturation
        raw.correct_shading(values, rows, columns)
        return values, reduce(np.logical_or, np.unstack(np.atleast_3d(clipped), axis=-1))

    area = Frame(*stored_area(rectangle, raw.rows, raw.columns, raw.orientation, raw.stretch))
    warp, turn = raw.opcodes.warp, raw.orientation
    blocks = _upright_blocks(read, warp.source_of(area) if warp else area, turn, grid, raw.pattern)
    # Rectangles and maps of light are those of the developed picture, which is without the lens's distortion.
    colors, usable = (
        upright_view(warp.straightened(stored_view(each, turn), area), turn).copy() if warp else each
        for each in blocks
    )
    rgb = colors @ raw.to_rgb.T
    return Sample(rgb, usable & (rgb.min(axis=-1) > 0), raw.info)


def read_pixels(picture: Picture, rows: Array, columns: Array) -> tuple[Array, Array, Array]:
    """The linear colours (rows, columns, 3), which pixels are clipped, and which are transparent."""
    source, encoding = picture.pixels if picture.indices is None else picture.indices, picture.encoding
    stored = np.array([source[row].take(columns, axis=0) for row in rows])  # faster than one index
    if picture.indices is not None:
        stored = picture.pixels[0].take(stored, axis=0, mode="clip")
    if (table := picture.linear_table) is not None:
        colors = stored[..., :3]
        linear = table.take(colors if table.ndim == 1 else colors * np.intp(3) + np.arange(3))
        clipped = linear >= CLIPPED
    else:
        values = picture.normalised(stored)[0]
        unknown = ~np.isfinite(values)
        values[unknown] = 0
        linear = encoding.decode(values)
        # A look-up profile does not put the device's limits at 1.
        levels = values**2.2 if encoding.encode is None else linear
        clipped = unknown | (levels >= CLIPPED * picture.clip_level)
    clipped = clipped[..., 0] | clipped[..., 1] | clipped[..., 2]
    if picture.alpha is None:
        return linear, clipped, np.zeros(stored.shape[:2], bool)
    return linear, clipped, stored[..., picture.alpha] < picture.white_level / 2


def _sample_picture(picture: Picture, rectangle: Rectangle | None, grid: Grid) -> Sample:
    def read(rows: Array, columns: Array) -> tuple[Array, Array]:
        linear, clipped, is_transparent = read_pixels(picture, rows, columns)
        return linear, clipped | is_transparent

    height, width = picture.shape
    area = stored_area(rectangle, range(height), range(width), picture.orientation)
    empty = EMPTY_IN_8_BITS if picture.white_level <= 255 and not picture.is_float else EMPTY
    rgb, usable = _upright_blocks(read, area, picture.orientation, grid, empty=empty)
    return Sample(rgb, usable, picture.info)


def _upright_blocks(
    read: Reader,
    area: tuple[range, range],
    orientation: int,
    grid: Grid,
    pattern: Array | None = None,
    empty: float = EMPTY,
) -> tuple[Array, Array]:
    """As `sample_grid`, and the same blocks whichever way up the picture is stored."""
    rows, columns = in_upright_order(*area, orientation)
    if not is_sideways(orientation):
        return sample_grid(read, rows, columns, pattern, empty, grid)
    turned = Grid(grid.columns, grid.rows, grid.block)
    colors, usable = sample_grid(read, rows, columns, pattern, empty, turned)
    return colors.swapaxes(0, 1).copy(), usable.T.copy()
