"""Photos whose true light is known: reading them, scoring a method on them, and calibrating a camera."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
