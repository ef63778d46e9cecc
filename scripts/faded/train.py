"""Train the faded model from scratch: `python -m scripts.faded.train OUTPUT.onnx`."""

import sys
from functools import partial
from pathlib import Path

import torch

from benchmarks.photos import ordinary_photos
from scripts.faded.batches import faded_batch, views_for_fading
from scripts.faded.network import FadedNetwork
from truewhite.training.loop import Recipe, run, shipped_backbone
from truewhite.training.scene.photos import TrainingPhoto

STEPS = 4000  # with 9,000 it learns its photos by heart
_WEIGHTS = {"coco": 1, "faces": 0.4, "flowers": 0.5, "cid22": 2}


def training_photos() -> list[TrainingPhoto]:
    return [
        TrainingPhoto(photo.pixels, weight=_WEIGHTS[photo.source], views=3)
        for photo in ordinary_photos(for_validation=False)
        if photo.label in ("good", "meant")
    ]


def main() -> None:
    torch.manual_seed(0)
    network, draw = (
        FadedNetwork(),
        partial(faded_batch, views_for_fading(training_photos(), shipped_backbone())),
    )
    network.prepare(draw)
    run(network, draw, b"", Recipe("faded", STEPS), Path(sys.argv[1]), True, lambda step, error: None)


if __name__ == "__main__":
    main()
