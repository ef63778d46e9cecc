from . import dng as dng
from . import libraw as libraw
from .camera_preview import read_preview as read_preview
from .libraw_demosaic import through_libraw as through_libraw
