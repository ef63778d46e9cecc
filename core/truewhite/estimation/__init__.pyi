from . import auto as auto
from . import chart as chart
from . import faded as faded
from . import mixed_light as mixed_light
from . import model as model
from . import signature as signature
