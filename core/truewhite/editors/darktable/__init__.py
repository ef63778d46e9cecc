"""A correction as darktable's history steps, for sidecars, styles and the panel."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
