"""What a user can choose about a profile."""

PROFILE_METHODS = ("auto", "matrix", "cor-wgan", "r-elm", "rbf", "polynomial", "table")
DEVICE_CLASSES = {"camera": "input", "scanner": "input", "display": "display", "printer": "output"}
CHARTS = ("colorchecker", "colorchecker-old")
ONLY_FOR_RAW = "only a RAW file takes options for its light and exposure; `truewhite correct` balances others"
