from . import dng as dng
from . import libraw as libraw
from .libraw_demosaic import through_libraw as through_libraw
