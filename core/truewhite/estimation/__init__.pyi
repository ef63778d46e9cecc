from . import chart as chart
from . import model as model
from . import mood as mood
from . import raw_thumbnail as raw_thumbnail
from . import scene as scene
from . import signature as signature
