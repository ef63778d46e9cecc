"""A correction in the form that each editor keeps it in, and the sidecars that carry it there.

`__init__.pyi` lists the names that editors' plug-ins may use. Each is imported when it is first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
