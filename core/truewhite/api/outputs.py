"""Checking the file that a public call is to write, before any work is done."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from truewhite.api.arguments import path_of
from truewhite.checks import as_flag, as_path
from truewhite.errors import UsageError
from truewhite.storage.outputs import check_output


def checked_output(
    output: object, suffixes: Sequence[str], inputs: Iterable[object], overwrite: object
) -> Path:
    """Those of the `inputs` that are paths are never replaced."""
    if os.path.isdir(path := as_path("an output", output)):
        raise UsageError(f"{path} is a folder; give the name of a file")
    check_output(path, suffixes, filter(None, map(path_of, inputs)), as_flag("overwrite", overwrite))
    return path
