from . import camera as camera
from . import xmp_properties as xmp_properties
