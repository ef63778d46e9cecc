from . import edited_copies as edited_copies
from . import outputs as outputs
