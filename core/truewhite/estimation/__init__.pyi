from . import auto as auto
from . import chart as chart
from . import model as model
from . import signature as signature
