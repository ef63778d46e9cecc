"""Profiles of RGB devices, from few measured patches. Device values run from 0 to 1, and Lab is for D50."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
