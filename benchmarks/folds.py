"""The models of `benchmarks.estimators`, each trained without the photos that it is scored on.

Run as a script, it trains those that benchmarks/folds/ lacks, or only those whose names start as given. All
take about two hours on one core.
"""

import csv
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.left_out import INTEL_TAU, photos_of, table_of
from truewhite.labelled.sets import LabelledPhoto

FOLDER = Path(__file__).with_name("folds")
SETS, FOLDS = ("gehler_shi", "nus8"), ("1", "2", "3")
OTHER_SETS = ("cube_plus", *INTEL_TAU)
NET_VARIANTS = ("rgb-input", "rgb-output", "mse-only", "sobel+coordinates", "highlights", "frames")


@dataclass(frozen=True)
class Run:
    kind: str
    steps: int
    sets: tuple[str, ...] = SETS
    without_fold: str | None = None
    variants: str = ""
    start: str | None = None


@cache
def fold_of(name: str) -> dict[str, str]:
    with table_of(name).open() as file:
        return {row["name"]: row.get("fold", "") for row in csv.DictReader(file)}


def fold(name: str, number: str) -> list[LabelledPhoto]:
    return [photo for photo in photos_of(name) if fold_of(name)[photo.name] == number]


def model(name: str) -> Path:
    return FOLDER / f"{name}.onnx"


def runs() -> Iterator[tuple[str, Run]]:
    yield "pretrained-shufflenet", Run("shufflenet", 12000, OTHER_SETS)
    yield "pretrained-table", Run("luminance-table", 3000, OTHER_SETS)
    for k in FOLDS:
        yield f"pretrained-shufflenet-{k}", Run("shufflenet", 1200, SETS, k, start="pretrained-shufflenet")
        yield f"tuned-on-one-set-{k}", Run("shufflenet", 1200, SETS[:1], k, start="pretrained-shufflenet")
        yield f"pretrained-table-{k}", Run("luminance-table", 1000, SETS, k, start="pretrained-table")
        yield f"table-counted-{k}", Run("luminance-table", 1, SETS, k, "counted")
        yield f"table-{k}", Run("luminance-table", 2000, SETS, k)
        yield f"table-one-set-{k}", Run("luminance-table", 1000, SETS[:1], k)
        yield f"net-{k}", Run("luminance-net", 2400, SETS, k)
        for variant in ("", "no-eca", "no-hard-sigmoid", "plain-input"):
            yield f"shufflenet-{variant or 'whole'}-{k}", Run("shufflenet", 2500, SETS, k, variant)
        yield f"auto-{k}", Run("sensor", 600, SETS, k)
    for variant in NET_VARIANTS:
        yield f"net-{variant}-1", Run("luminance-net", 2400, SETS, "1", variant)
    for name in SETS:
        yield f"net-on-{name}", Run("luminance-net", 2400, (name,))
        yield f"net-matching-on-{name}", Run("luminance-net", 2400, (name,), variants="matching")


def main() -> None:
    import torch

    from truewhite.training.loop import Recipe, train

    torch.set_num_threads(1)
    for name, run in runs():
        if name.startswith(tuple(sys.argv[1:]) or "") and not model(name).exists():
            photos = [
                photo
                for of in run.sets
                for photo in photos_of(of)
                if fold_of(of)[photo.name] != run.without_fold
            ]
            variants = tuple(filter(None, run.variants.split("+")))
            start = model(run.start) if run.start else None
            train(photos, Recipe(run.kind, run.steps, 0, start, variants), model(name))
            print(name, flush=True)


if __name__ == "__main__":
    main()
