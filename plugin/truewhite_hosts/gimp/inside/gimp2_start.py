"""gimpfu is slow to load, so the core is started before it."""

import sys

from .core import Core, Failure, installation


def main():
    # type: () -> None
    try:
        core = Core(installation()["python"]) if "-run" in sys.argv else None
    except Failure:  # it fails again once GIMP can be told
        core = None
    from . import gimp2

    gimp2.main(core)
