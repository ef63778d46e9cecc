from .preview import before_and_after as before_and_after
