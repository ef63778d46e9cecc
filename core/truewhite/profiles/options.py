"""What a user can choose about a profile."""

from truewhite.checks import as_number
from truewhite.errors import UsageError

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


def check_full_scale(value: object) -> None:
    if value is not None and not as_number("full_scale", value, 0, 1e10):
        raise UsageError("full scale must be above 0")
