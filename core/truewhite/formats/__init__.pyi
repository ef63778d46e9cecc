from . import conversion as conversion
from . import developed as developed
from . import jpeg as jpeg
from . import jpeg_pixels as jpeg_pixels
