"""The training run. Each step has its own seed, so a run that was resumed ends as one that was not."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor

from truewhite.errors import TruewhiteError
from truewhite.labelled.sets import Labelled
from truewhite.training import checkpoint
from truewhite.training.export import export, load_weights
from truewhite.training.histograms import AXES, NODES, histogram, to_chroma
from truewhite.training.network import Network
from truewhite.training.optimizer import Optimizer
from truewhite.training.photos import gather
from truewhite.training.rendered import rendered_batch
from truewhite.training.sensor import sensor_batch

BATCH = 64
_SAVE_EVERY = 30  # seconds
_BATCHES = {"sensor": sensor_batch, "rendered": rendered_batch}


@dataclass(frozen=True)
class Recipe:
    kind: str  # "sensor" or "rendered"
    steps: int
    seed: int = 0
    start: Path | None = None  # a model to fine-tune


def train(
    labelled: Sequence[Labelled],
    recipe: Recipe,
    output: Path,
    overwrite: bool = False,
    progress: Callable[[int, float], None] = lambda step, error: None,
) -> None:
    """Write a model. `progress` is told the steps done, and the last batch's mean error in degrees."""
    torch.set_flush_denormal(True)  # the far tails of the probabilities would slow everything down
    photos = gather(labelled)
    torch.manual_seed(recipe.seed)
    network = Network()
    if recipe.start:
        load_weights(network, recipe.start)
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer = Optimizer(network)

    def learn(step: int) -> float:
        torch.manual_seed(recipe.seed * 1_000_003 + step)
        network.zero_grad()
        for member in network.members:  # given the same batches, they would all make the same mistakes
            batch = _BATCHES[recipe.kind](photos, BATCH)
            planes = network.planes(batch.rgb, batch.usable, batch.has_matrix)
            loss, error = _loss(member(planes, batch.has_matrix), batch.light)
            if not loss.isfinite():
                raise TruewhiteError(f"training broke down at step {step}; try another seed")
            torch.autograd.backward(loss)
        pace = min((step + 1) / 30, 1, (1 - step / recipe.steps) / 0.7)
        optimizer.step(pace * (0.1 if recipe.start else 1))
        return error

    error = learn(0)  # which also gives the optimizer the state that a checkpoint fills in
    state = network.state_dict() | optimizer.state()
    saved = output.with_name(f"{output.name}.checkpoint")
    run = hashlib.sha256(repr(asdict(recipe)).encode() + photos.lights.numpy().tobytes()).hexdigest()
    done, last_save = checkpoint.restore(saved, run, state) or 1, time.monotonic()
    progress(done, error)
    for step in range(done, recipe.steps):
        error = learn(step)
        if time.monotonic() - last_save >= _SAVE_EVERY:
            checkpoint.save(saved, run, step + 1, state)
            last_save = time.monotonic()
        progress(step + 1, error)
    export(network, recipe.kind, _BATCHES[recipe.kind](photos, 8), output, overwrite)
    saved.unlink(missing_ok=True)


def _loss(log_belief: Tensor, light: Tensor) -> tuple[Tensor, float]:
    """The angle of the belief's mean, and the likelihood of the truth, which keeps its spread honest."""
    light = light.clamp(min=1e-3)
    truth = histogram(to_chroma(light[..., None]), torch.ones(len(light), 1, 1))[:, 0]
    found = (log_belief.exp() @ NODES @ AXES).exp()
    error = torch.atan2(torch.linalg.cross(found, light).norm(dim=1), (found * light).sum(1)).rad2deg().mean()
    return error - 1.5 * (truth * log_belief).sum(1).mean(), error.item()
