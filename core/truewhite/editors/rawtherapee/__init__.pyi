from . import probe as probe
