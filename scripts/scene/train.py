"""Train the scene model from scratch: `python -m scripts.scene.train WEIGHTS OUTPUT.onnx`.

WEIGHTS is model.safetensors of timm/mobilenetv3_large_100.ra_in1k.
Reading it needs the safetensors package.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import cv2
import numpy as np
import torch
from safetensors.torch import load_file

from benchmarks.casts import under_presets
from benchmarks.left_out import photos_of
from benchmarks.photos import FOLDER, ordinary_photos
from scripts.scene import made_up
from truewhite.estimation.sample import THUMBNAIL
from truewhite.training.loop import Recipe, train_scene
from truewhite.training.scene.backbone import Backbone, Convolution
from truewhite.training.scene.photos import Label, TrainingPhoto

STEPS = 6000
_WEIGHTS = {"coco": 1, "faces": 0.7, "flowers": 0.8, "cid22": 2.5}
_RAW_SETS = ("nus8", "cube_plus", "intel_tau_canon", "intel_tau_nikon")  # Gehler-Shi is kept for testing


def pretrained(backbone: Backbone, path: Path) -> None:
    """Fill in the weights, with each batch norm folded into its convolution."""
    stored = load_file(path)
    blocks = sorted({name.rsplit(".", 2)[0] for name in stored if ".conv_dw." in name})
    layers = [
        ("conv_stem", "bn1"),
        ("blocks.0.0.conv_dw", "blocks.0.0.bn1"),
        ("blocks.0.0.conv_pw", "blocks.0.0.bn2"),
    ]
    parts = (
        ("conv_pw", "bn1"),
        ("conv_dw", "bn2"),
        ("se.conv_reduce", ""),
        ("se.conv_expand", ""),
        ("conv_pwl", "bn3"),
    )
    layers += [(f"{block}.{part}", f"{block}.{norm}") for block in blocks[1:] for part, norm in parts]
    ours = [module for module in backbone.modules() if isinstance(module, Convolution)]
    for layer, (name, norm) in zip(
        ours, [pair for pair in layers if f"{pair[0]}.weight" in stored], strict=True
    ):
        weight, bias = stored[f"{name}.weight"], stored.get(f"{name}.bias")
        if bias is None:
            scale = stored[f"{norm}.weight"] / (stored[f"{norm}.running_var"] + 1e-5).sqrt()
            weight, bias = (
                weight * scale.view(-1, 1, 1, 1),
                stored[f"{norm}.bias"] - stored[f"{norm}.running_mean"] * scale,
            )
        layer.weight.copy_(weight.sum(1, keepdim=True) if layer is backbone.stem else weight)  # it sees grey
        layer.bias.copy_(bias)


def training_photos() -> Iterator[TrainingPhoto]:
    ordinary = [photo for photo in ordinary_photos(for_validation=False) if photo.label != "doubtful"]
    for photo in ordinary:
        source, _, pixels, label = photo
        if label == "good" and photo.is_black_and_white:
            yield TrainingPhoto(pixels, "meant", 0.3, views=1)
        else:
            weight = 4 if label == "meant" else _WEIGHTS[source]
            yield TrainingPhoto(pixels, cast(Label, label), weight, views=8 if label == "cast" else 4)
    for name in _RAW_SETS:
        for _, right in under_presets([p for p in photos_of(name) if p.sample.usable.mean() > 0.1], seed=1):
            yield TrainingPhoto(cv2.resize(right, (THUMBNAIL, THUMBNAIL)), weight=0.2, views=1)
    rng, good = np.random.default_rng(0), [photo for photo in ordinary if photo.label == "good"]
    for number in range(600):
        yield TrainingPhoto(made_up.sunset(rng), "meant", 0.6, views=1)
        yield TrainingPhoto(made_up.graphic(rng), "meant", 0.5, views=1)
        yield TrainingPhoto(made_up.flat_subject(rng), "good", 0.4, views=1)
        yield TrainingPhoto(made_up.dive(rng, good[6 * number].pixels), "sea", views=1)
        if number % 2:
            yield TrainingPhoto(made_up.painted(rng), "meant", 0.3, views=1)
            yield TrainingPhoto(made_up.painted(rng, good[5 * number].pixels), "good", 0.4, views=1)
            yield TrainingPhoto(made_up.candlelit(rng, good[7 * number].pixels), "meant", 0.4, views=1)


def main() -> None:
    backbone = Backbone()
    pretrained(backbone, Path(sys.argv[1]))
    presets = torch.from_numpy(np.load(FOLDER / "wrong_presets.npy")).float()
    train_scene(
        list(training_photos()), Recipe("scene", STEPS), Path(sys.argv[2]), backbone=backbone, presets=presets
    )


if __name__ == "__main__":
    main()
