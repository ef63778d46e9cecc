"""The state of an unfinished run: plain arrays in a NumPy archive."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from truewhite.errors import TruewhiteError
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.reading import opened
from truewhite.storage.atomic import atomic_write

VERSION = 1


def save(path: Path, run: str, steps_done: int, state: dict[str, Tensor]) -> None:
    arrays = {name: tensor.numpy() for name, tensor in state.items()}
    with atomic_write(path, overwrite=True) as file:
        np.savez(file, allow_pickle=False, version=VERSION, run=run, steps_done=steps_done, **arrays)


def restore(path: Path, runs: Collection[str], state: dict[str, Tensor]) -> int | None:
    """Fill in `state` from a checkpoint of one of these runs. Returns its steps, or None if there is none."""
    if not path.exists():
        return None
    with opened(path) as source, decoder_errors("damaged"), np.load(source.file, allow_pickle=False) as saved:
        if saved["version"] != VERSION or str(saved["run"]) not in runs:
            raise TruewhiteError("it is from a run with other photos or options; delete it to start again")
        for name, tensor in state.items():
            tensor.copy_(torch.from_numpy(saved[name]))
        return int(saved["steps_done"])
