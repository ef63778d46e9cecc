"""Truewhite: the right white balance for RAW, JPEG, HEIC, TIFF and other photos.

`__init__.pyi` lists the public names. Each is imported when it is first used, for a quick start.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
