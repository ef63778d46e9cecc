"""What a user can choose about a profile."""

PROFILE_METHODS = ("auto", "matrix", "cor-wgan", "r-elm", "rbf", "polynomial", "table")
DEVICE_CLASSES = {"camera": "input", "scanner": "input", "display": "display", "printer": "output"}
CHARTS = ("colorchecker", "colorchecker-old")
INTENTS = ("perceptual", "relative")
PROFILE_SUFFIXES = (".icc", ".icm", ".cube")
PLOT_SUFFIXES = (".png", ".svg", ".pdf")
ONLY_FOR_RAW = (
    "only a RAW file takes options for its light and exposure; "
    "leave them out, or run `truewhite correct` on this picture first"
)
