"""The training run. Each step has its own seed, so a resumed run gives the same model as an unbroken one."""

import hashlib
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

from truewhite.errors import TruewhiteError
from truewhite.labelled.sets import LabelledPhoto
from truewhite.training import checkpoint
from truewhite.training.export import export, load_weights
from truewhite.training.learner import Learner
from truewhite.training.luminance_net import LuminanceNet
from truewhite.training.luminance_table import LuminanceTable
from truewhite.training.network import Network
from truewhite.training.photos import gather
from truewhite.training.rendered import rendered_batch
from truewhite.training.sensor import sensor_batch
from truewhite.training.shufflenet import ShuffleNet
from truewhite.training.stopping import EarlyStopping, set_aside

_SAVE_EVERY = 30  # seconds
LEARNERS: dict[str, Callable[[Collection[str]], Learner]] = {
    "sensor": lambda variants: Network(),
    "rendered": lambda variants: Network(),
    "luminance-table": lambda variants: LuminanceTable(),
    "luminance-net": LuminanceNet,
    "shufflenet": ShuffleNet,
}


@dataclass(frozen=True)
class Recipe:
    kind: str  # one of LEARNERS
    steps: int
    seed: int = 0
    start: Path | None = None  # a model to fine-tune
    variants: tuple[str, ...] = ()

    def fingerprints(self, lights: bytes) -> list[str]:
        """The hashes that tell this run's checkpoint from another's. The first one is stored.

        Checkpoints hold them, so the text that is hashed must never change. It has the name of the starting
        model. In older checkpoints it has the whole path, which ties them to one installation.
        """
        variants = {"variants": self.variants} if self.variants else {}
        texts = (
            repr({"kind": self.kind, "steps": self.steps, "seed": self.seed, "start": start} | variants)
            for start in (self.start and self.start.name, self.start)
        )
        return [hashlib.sha256(text.encode() + lights).hexdigest() for text in texts]


def train(
    labelled: Sequence[LabelledPhoto],
    recipe: Recipe,
    output: Path,
    overwrite: bool = False,
    progress: Callable[[int, float], None] = lambda step, error: None,
) -> int:
    """Write a model, and return the steps done. `progress` gets each step's number and error in degrees."""
    torch.set_flush_denormal(True)  # the far tails of the probabilities would slow everything down
    torch.manual_seed(recipe.seed)
    network = LEARNERS[recipe.kind](recipe.variants)
    kept, aside = set_aside(labelled) if network.STOPS_EARLY else (labelled, [])
    photos = gather(kept)
    draw = partial(rendered_batch if recipe.kind == "rendered" else sensor_batch, photos)
    if recipe.start:
        load_weights(network, recipe.start)
    else:
        network.prepare(draw)
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer, stopper = network.optimizer(), EarlyStopping(network, aside) if aside else None

    def learn(step: int) -> float:
        torch.manual_seed(recipe.seed * 1_000_003 + step)
        network.zero_grad()
        for loss, error in network.losses(draw):  # noqa: B007
            if not loss.isfinite():
                raise TruewhiteError(f"training diverged at step {step}; try another --seed")
            torch.autograd.backward(loss)
        optimizer.step(
            network.rate_factor(step, recipe.steps) * (network.FINE_TUNING_RATE_FACTOR if recipe.start else 1)
        )
        return error.item()

    saved, done = output.with_name(f"{output.name}.checkpoint"), 0
    if stopper and recipe.start:
        stopper.should_stop()  # fine-tuning has to beat the model that it starts from
    if "counted" not in recipe.variants:
        error = learn(0)  # this also creates the optimizer's state, which a checkpoint then fills in
        state = network.state_dict() | optimizer.state() | (stopper.state() if stopper else {})
        runs = recipe.fingerprints(photos.lights.numpy().tobytes())
        done, last_save = checkpoint.restore(saved, runs, state) or 1, time.monotonic()
        progress(done, error)
        while done < recipe.steps:
            error, done = learn(done), done + 1
            if stopper and stopper.is_due(done, recipe.steps) and stopper.should_stop():
                break
            if time.monotonic() - last_save >= _SAVE_EVERY:
                checkpoint.save(saved, runs[0], done, state)
                last_save = time.monotonic()
            progress(done, error)
    if stopper:
        stopper.restore_best()
    export(network, recipe.kind, draw(8), output, overwrite)
    saved.unlink(missing_ok=True)
    return done
