"""A correction as darktable's history steps, in sidecars and styles."""
