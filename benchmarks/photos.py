"""The ordinary photos of shared/data/photos, split into those for training and those for validation."""

import csv
import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks.inputs import SHARED
from truewhite.color import Array

FOLDER = SHARED / "photos"
_LABELS = Path(__file__).with_name("photo_labels.csv")
_SETS = ("coco", "faces", "flowers", "cid22")
_VALIDATE_EVERY = 12


class OrdinaryPhoto(NamedTuple):
    source: str
    name: str
    pixels: Array
    label: str  # model-labelled as good, meant, cast or doubtful; the model card says how

    @property
    def is_black_and_white(self) -> bool:
        """Any tint on such a photo is a toning, and no cast."""
        return bool(np.ptp(self.pixels, axis=2).mean() < 3)


def ordinary_photos(for_validation: bool) -> Iterator[OrdinaryPhoto]:
    with _LABELS.open(newline="") as file:
        labels = {(row["set"], row["name"]): row["label"] for row in csv.DictReader(file)}
    number = 0
    for source in _SETS:
        with zipfile.ZipFile(FOLDER / f"{source}.zip") as archive:
            for entry in (entry for entry in archive.namelist() if entry.endswith(".webp")):
                if (number % _VALIDATE_EVERY == 0) == for_validation:
                    name, pixels = Path(entry).stem, np.array(Image.open(archive.open(entry)).convert("RGB"))
                    yield OrdinaryPhoto(source, name, pixels, labels.get((source, name), "good"))
                number += 1


def groups_of_faces() -> dict[str, str]:
    with zipfile.ZipFile(FOLDER / "faces.zip") as archive:
        rows = csv.DictReader(io.StringIO(archive.read("groups.csv").decode()))
        return {row["name"]: row["group"] for row in rows}
