"""Training the learned methods. Nothing else imports torch, and it is loaded only when a run starts."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
