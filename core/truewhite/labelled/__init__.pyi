from . import calibrate as calibrate
from . import scores as scores
from . import sets as sets
