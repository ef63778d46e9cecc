from .copies import write_copy as write_copy
