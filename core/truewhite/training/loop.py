"""The training run. Each step has its own seed, so a resumed run gives the same model as an unbroken one."""

import hashlib
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch

from truewhite.color import Array
from truewhite.errors import TruewhiteError
from truewhite.estimation.model_files import shipped_model
from truewhite.labelled.sets import LabelledPhoto
from truewhite.training import checkpoint
from truewhite.training.export import export, load_weights
from truewhite.training.learner import Learner
from truewhite.training.luminance_net import LuminanceNet
from truewhite.training.luminance_table import LuminanceTable
from truewhite.training.network import Network
from truewhite.training.photos import gather
from truewhite.training.rendered import rendered_batch
from truewhite.training.scene.backbone import Backbone
from truewhite.training.scene.network import SceneNetwork
from truewhite.training.scene.photos import TrainingPhoto, scene_batch, views_of
from truewhite.training.sensor import sensor_batch
from truewhite.training.shufflenet import ShuffleNet
from truewhite.training.stopping import EarlyStopping, set_aside

Progress = Callable[[int, float], None]
_SAVE_EVERY = 30  # seconds
_MOST_VIEWS = 20_000  # of the scene model's photos, at 90 kB each
LEARNERS: dict[str, Callable[[Collection[str]], Learner]] = {
    "sensor": lambda variants: Network(),
    "rendered": lambda variants: Network(),
    "luminance-table": lambda variants: LuminanceTable(),
    "luminance-net": LuminanceNet,
    "shufflenet": ShuffleNet,
}


@dataclass(frozen=True)
class Recipe:
    kind: str  # one of LEARNERS, or "scene"
    steps: int
    seed: int = 0
    start: Path | None = None  # a model to fine-tune
    variants: tuple[str, ...] = ()

    def fingerprints(self, identity: bytes) -> list[str]:
        """The hashes that tell this run's checkpoint from another's. The first one is stored.

        Checkpoints hold them, so the text that is hashed must never change. It has the name of the starting
        model. In older checkpoints it has the whole path, which ties them to one installation.
        """
        variants = {"variants": self.variants} if self.variants else {}
        texts = (
            repr({"kind": self.kind, "steps": self.steps, "seed": self.seed, "start": start} | variants)
            for start in (self.start and self.start.name, self.start)
        )
        return [hashlib.sha256(text.encode() + identity).hexdigest() for text in texts]


def train(
    labelled: Sequence[LabelledPhoto],
    recipe: Recipe,
    output: Path,
    overwrite: bool = False,
    progress: Progress = lambda step, error: None,
) -> int:
    """Write a model, and return the steps done. `progress` gets each step's number and error in degrees."""
    torch.manual_seed(recipe.seed)
    network = LEARNERS[recipe.kind](recipe.variants)
    kept, aside = set_aside(labelled) if network.STOPS_EARLY else (labelled, [])
    photos = gather(kept)
    draw = partial(rendered_batch if recipe.kind == "rendered" else sensor_batch, photos)
    if recipe.start:
        load_weights(network, recipe.start)
    else:
        network.prepare(draw)
    network.to(memory_format=torch.channels_last)
    stopper = EarlyStopping(network, aside) if aside else None
    return run(network, draw, photos.lights.numpy().tobytes(), recipe, output, overwrite, progress, stopper)


def train_scene_on_good_photos(
    thumbnails: Sequence[Array], recipe: Recipe, output: Path, overwrite: bool, progress: Progress
) -> int:
    views = min(max(_MOST_VIEWS // len(thumbnails), 1), 8)
    photos = [TrainingPhoto(pixels, views=views) for pixels in thumbnails]
    return train_scene(photos, recipe, output, overwrite, progress)


def train_scene(
    photos: Sequence[TrainingPhoto],
    recipe: Recipe,
    output: Path,
    overwrite: bool = False,
    progress: Progress = lambda step, error: None,
    backbone: Backbone | None = None,
    presets: torch.Tensor | None = None,
) -> int:
    """As `train`, for the scene model. Its backbone is never trained: by default it is the shipped one."""
    torch.manual_seed(recipe.seed)
    network = SceneNetwork()
    if recipe.start:
        load_weights(network, recipe.start)
    else:
        network.backbone = backbone or shipped_backbone()
    draw = partial(scene_batch, views_of(photos, network.backbone), presets)
    if not recipe.start:
        network.prepare(draw)
    identity = b"".join(photo.pixels[::16, ::16].tobytes() for photo in photos)
    return run(network, draw, identity, recipe, output, overwrite, progress)


def shipped_backbone() -> Backbone:
    load_weights(backbone := Backbone(), shipped_model("scene"), prefix="backbone.")
    return backbone


def run(
    network: Learner,
    draw: Callable[[int], Any],
    identity: bytes,  # tells these photos from others
    recipe: Recipe,
    output: Path,
    overwrite: bool,
    progress: Progress,
    stopper: EarlyStopping | None = None,
) -> int:
    torch.set_flush_denormal(True)  # the far tails of the probabilities would slow everything down
    optimizer = network.optimizer()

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
        runs = recipe.fingerprints(identity)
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
