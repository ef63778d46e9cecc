from .camera_look import with_look as with_look
from .decide import as_decided as as_decided
from .preview import as_it_is as as_it_is
from .preview import as_scan as as_scan
from .preview import before_and_after as before_and_after
