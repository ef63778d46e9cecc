from . import edited_copies as edited_copies
