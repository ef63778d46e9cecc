"""Writing files safely, and the formats that are our own. Each of those has a version."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
