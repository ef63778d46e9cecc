"""The eight EXIF orientations."""

from truewhite.color import Array
from truewhite.errors import TruewhiteError


def is_sideways(orientation: int) -> bool:
    return 5 <= orientation <= 8


def stored_view(upright: Array, orientation: int) -> Array:
    """A view of an upright picture with its pixels in the order in which the file stores them."""
    mirrored = upright[_mirroring(orientation)]
    return mirrored.swapaxes(0, 1) if is_sideways(orientation) else mirrored


def upright_view(stored: Array, orientation: int) -> Array:
    """The inverse of `stored_view`. Only the quarter turns do not undo themselves."""
    return stored_view(stored, {6: 8, 8: 6}.get(orientation, orientation))


def stored_area(
    rectangle: tuple[int, int, int, int] | None,
    rows: range,
    columns: range,
    orientation: int,
    stretch: tuple[float, float] = (1, 1),
) -> tuple[range, range]:
    """The stored rows and columns under x, y, width and height of the upright picture; None means all.

    `stretch` is how much the stored rows and columns are enlarged to make the pixels square.
    """
    if rectangle is None:
        return rows, columns
    x, y, width, height = rectangle
    down, across = (columns, rows) if is_sideways(orientation) else (rows, columns)
    by_y, by_x = stretch[::-1] if is_sideways(orientation) else stretch
    full_width, full_height = round(len(across) * by_x), round(len(down) * by_y)
    if x + width > full_width or y + height > full_height:
        raise TruewhiteError(
            f"the rectangle {x},{y},{width},{height} is not inside the picture's "
            f"{full_width} x {full_height} pixels"
        )

    def part(span: range, step: slice, start: int, size: int, by: float) -> range:
        first = int(start / by)
        return span[step][first : first + max(1, round(size / by))][step]

    vertical, horizontal = _mirroring(orientation)
    down = part(down, vertical, y, height, by_y)
    across = part(across, horizontal, x, width, by_x)
    return (across, down) if is_sideways(orientation) else (down, across)


def in_upright_order(rows: range, columns: range, orientation: int) -> tuple[range, range]:
    """Stored rows and columns, each running the way that it does in the upright picture."""
    down, across = _mirroring(orientation)
    return (rows[across], columns[down]) if is_sideways(orientation) else (rows[down], columns[across])


def _mirroring(orientation: int) -> tuple[slice, slice]:
    """The direction in which the file runs along the upright picture's height, and along its width."""
    return (
        slice(None, None, -1 if orientation in (3, 4, 7, 8) else 1),
        slice(None, None, -1 if orientation in (2, 3, 6, 7) else 1),
    )
