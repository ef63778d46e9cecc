from . import fitting as fitting
from . import plots as plots
from . import relight as relight
