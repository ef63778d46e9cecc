"""What a file says about its photo: EXIF, XMP, IPTC and Content Credentials."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
