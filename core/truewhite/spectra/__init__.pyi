from . import camera_values as camera_values
from . import cube as cube
from . import fitting as fitting
from . import plots as plots
from . import readings as readings
from . import relight as relight
from . import scene as scene
