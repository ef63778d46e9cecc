from . import correcting as correcting
