from . import dng as dng
from . import libraw as libraw
