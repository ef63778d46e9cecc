"""Many files: finding them, naming their copies, and running them in worker processes.

The process that drives a batch imports NumPy only for a shoot, so it starts quickly and stays small.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
