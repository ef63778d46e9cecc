"""Colour science on arrays whose last axis is the colour. XYZ is relative: white has Y = 1."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
