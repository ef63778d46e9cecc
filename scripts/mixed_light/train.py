"""Train the mixed-light model from scratch: `python -m scripts.mixed_light.train OUTPUT.onnx`."""

import random
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from scripts.mixed_light.batches import Scenes, mixed_batch
from scripts.mixed_light.network import MixedLightNetwork
from scripts.mixed_light.ray_tracing import pictures_of
from scripts.mixed_light.rooms import random_room
from scripts.raw_scene.train import finished_photos
from truewhite.training.loop import Recipe, run, shipped_backbone
from truewhite.training.scene.photos import TrainingPhoto, views_of

STEPS = 9500
_ROOMS, _SETS_OF_MATERIALS = 2000, 4


def rendered_rooms(photos: list[TrainingPhoto], count: int) -> Iterator[tuple[TrainingPhoto, Tensor]]:
    textures = torch.from_numpy(np.array([photo.pixels for photo in photos]))
    for number in range(count):
        random.seed(number)
        torch.manual_seed(number)
        for picture, shares in pictures_of(random_room(), textures, _SETS_OF_MATERIALS):
            pixels = (255 * picture).round().byte().permute(1, 2, 0).numpy()
            yield TrainingPhoto(pixels, views=1), shares.half()


def main() -> None:
    photos, backbone = finished_photos(), shipped_backbone()
    rooms, shares = zip(*rendered_rooms(photos, _ROOMS), strict=True)
    scenes = Scenes(views_of(photos, backbone), views_of(rooms, backbone), torch.stack(shares))
    network, draw = MixedLightNetwork(), partial(mixed_batch, scenes)
    network.prepare(draw)
    network.to(memory_format=torch.channels_last)
    run(network, draw, b"", Recipe("mixed-light", STEPS), Path(sys.argv[1]), True, lambda step, error: None)


if __name__ == "__main__":
    main()
