"""The errors that a caller can expect."""


class TruewhiteError(Exception):
    """A photo cannot be handled. The message is one line and gives the cause."""


class NothingToBalance(TruewhiteError):
    """The file is sound but holds no RGB colour: a batch skips it and does not count a failure."""


class UsageError(TruewhiteError, ValueError):
    """The request itself is wrong, whichever photos it names."""


def missing_extra(feature: str, extra: str) -> TruewhiteError:
    return TruewhiteError(f"{feature} needs more packages: in Truewhite's checkout, pip install '.[{extra}]'")
