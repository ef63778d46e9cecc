from . import decisions as decisions
from . import explain as explain
from . import reference as reference
from . import report as report
from . import series as series
from . import table as table
