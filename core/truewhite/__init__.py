"""Truewhite: the right white balance for RAW, TIFF, JPEG and PNG files."""

from truewhite.api import correct, estimate, estimate_files, estimate_frames, recover_spectra
from truewhite.errors import NothingToBalance, TruewhiteError, UsageError
from truewhite.results import Estimate, Result

__all__ = [
    "Estimate",
    "NothingToBalance",
    "Result",
    "TruewhiteError",
    "UsageError",
    "correct",
    "estimate",
    "estimate_files",
    "estimate_frames",
    "recover_spectra",
]
