"""A review: a shoot on a web page, where the user decides on its photos and has them written."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
