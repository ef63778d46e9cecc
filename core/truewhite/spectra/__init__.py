"""From RGB to reflectance in 31 bands, and from there to the colour under another light."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
