"""Deciding how to correct a photo (`decide.py`), and changing its pixels (`apply.py`)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
