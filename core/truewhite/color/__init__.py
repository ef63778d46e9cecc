"""Colour science on arrays whose last axis is the colour. XYZ is relative: white has Y = 1."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
