from . import chart_photo as chart_photo
from . import convert as convert
from . import coverage as coverage
from . import export as export
from . import fitting as fitting
from . import patches as patches
from . import plots as plots
