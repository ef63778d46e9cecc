"""Teach a sensor model to see the scene: `python -m scripts.raw_scene.train --help`."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from benchmarks.left_out import photos_of
from benchmarks.photos import ordinary_photos
from scripts.raw_scene.network import SensorNetwork
from scripts.raw_scene.photos import Scenes, finished_views, labelled_views, raw_batch, stored
from scripts.scene import made_up
from truewhite.estimation.sample import FEWEST_USABLE
from truewhite.training.export import load_weights
from truewhite.training.loop import Recipe, run, shipped_backbone
from truewhite.training.photos import gather
from truewhite.training.scene.photos import TrainingPhoto

_WEIGHTS = {"coco": 1, "faces": 0.7, "flowers": 0.3, "cid22": 1.5}


def finished_photos() -> list[TrainingPhoto]:
    good = [
        p for p in ordinary_photos(for_validation=False) if p.label == "good" and not p.is_black_and_white
    ]
    rng, photos = (
        np.random.default_rng(0),
        [TrainingPhoto(p.pixels, weight=_WEIGHTS[p.source], views=3) for p in good],
    )
    for photo in good[::8]:
        for subject in (None, photo.pixels, made_up.flat_subject(rng)):
            photos.append(TrainingPhoto(made_up.before_wall(rng, subject), weight=0.25, views=1))
    return photos


def scenes_of(sets: Sequence[str]) -> Scenes:
    torch.manual_seed(0)
    backbone = shipped_backbone()
    labelled = [p for name in sets for p in photos_of(name) if p.sample.usable.mean() >= FEWEST_USABLE]
    finished = finished_photos()
    return Scenes(
        gather(labelled),
        stored(labelled_views(labelled), backbone),
        stored(finished_views(finished), backbone),
        torch.tensor([photo.weight / photo.views for photo in finished for _ in range(photo.views)]),
    )


def train(scenes: Scenes, histograms: Path, steps: int, start: Path | None, output: Path) -> None:
    torch.manual_seed(0)
    network, draw = SensorNetwork(), partial(raw_batch, scenes)
    load_weights(network.members, histograms, prefix="members.")
    if start:
        load_weights(network.voting, start, prefix="voting.")
    else:
        network.prepare(draw)
    identity, recipe = (
        scenes.photos.lights.numpy().tobytes(),
        Recipe("sensor", steps, int(bool(start)), start),
    )
    run(network, draw, identity, recipe, output, overwrite=True, progress=lambda step, error: None)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("histograms", type=Path, help="a sensor model from `truewhite train`")
    parser.add_argument("output", type=Path)
    parser.add_argument("sets", nargs="+", help="names in shared/data/illuminants, such as nus8")
    parser.add_argument("--steps", type=int, default=9000)
    parser.add_argument("--start", type=Path, help="an earlier output, to go on from")
    given = parser.parse_args()
    train(scenes_of(given.sets), given.histograms, given.steps, given.start, given.output)


if __name__ == "__main__":
    main()
