"""The type of every array in Truewhite."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
