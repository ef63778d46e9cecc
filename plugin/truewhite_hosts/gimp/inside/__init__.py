"""The plug-in. It runs on GIMP's own Python, which may be 2.7, with only the standard library."""

PROTOCOL = 2  # of the requests that `serve.py` answers
