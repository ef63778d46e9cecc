from . import calibrate as calibrate
from . import good_photos as good_photos
from . import scores as scores
from . import sets as sets
