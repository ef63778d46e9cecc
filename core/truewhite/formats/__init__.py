"""Reading and writing photo files. `file_types.py` lists them, and each has its own module."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
