from . import routes as routes
from . import server as server
