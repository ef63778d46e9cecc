from importlib.util import find_spec

# Looking for doctests would import torch, which only the `train` extra brings.
collect_ignore = [] if find_spec("torch") else ["core/truewhite/training"]
