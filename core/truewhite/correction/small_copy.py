"""A photo at the size of a screen or a thumbnail. As numbers and bytes, it can cross processes."""

from dataclasses import dataclass, field

from truewhite.formats.info import Matrix, PhotoInfo


@dataclass(frozen=True, eq=False)
class SmallCopy:
    """Upright, and not yet corrected. `shrinking.py` makes one, and turns it back into a photo."""

    roots: bytes | bytearray = field(repr=False)  # the square roots of linear values, in 16 bits
    shape: tuple[int, int, int]  # a fourth channel is a picture's alpha, or a sensor's fourth colour
    peak: float  # the linear value of the highest root
    info: PhotoInfo
    is_compressed: bool = False
    is_unbounded: bool = False  # its file can hold a corrected channel that goes past white
    sensor: tuple[Matrix, ...] = ()  # this field and the next three are those of a `Raw`
    saturation: float = 1.0
    exposure: float = 0.0
    look: tuple[float, ...] = ()  # its numbers
