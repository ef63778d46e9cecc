"""How a HEIF picture's pixels are coded. `hevc.py` and `av1.py` find that out, and code others alike."""

from dataclasses import dataclass

from truewhite.formats.cicp import UNSPECIFIED

RGB_MATRIX, BT601_MATRIX = 0, 6


@dataclass(frozen=True)
class Colors:
    """The code points of ITU-T H.273."""

    primaries: int = UNSPECIFIED
    transfer: int = UNSPECIFIED
    matrix: int = BT601_MATRIX
    is_full_range: bool = True


@dataclass(frozen=True)
class Coding:
    bits: int
    chroma: int  # 400 for grey, 420, 422 or 444
    colors: Colors
    is_lossless: bool
