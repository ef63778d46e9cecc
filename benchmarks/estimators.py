"""Every estimator on the same three folds, and the ablations. `benchmarks.folds` trains their models."""

import timeit
from collections.abc import Callable
from dataclasses import astuple
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.folds import FOLDS, NET_VARIANTS, SETS, fold, model
from benchmarks.left_out import CLASSIC, errors, estimate_of, photos_of, without
from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.estimation import model as runtime
from truewhite.estimation.chroma import to_working_space
from truewhite.estimation.methods import VARIANTS
from truewhite.estimation.options import Finding
from truewhite.estimation.sample import GRID
from truewhite.labelled.scores import score
from truewhite.labelled.sets import LabelledPhoto
from truewhite.training.loop import LEARNERS

Scorer = Callable[[str, str], Array]
"""The errors on one fold of one set."""


def of(photos: list[LabelledPhoto], finding: Finding) -> Array:
    return errors(((photo.sample, photo.light) for photo in photos), finding)


def by_fold(method: str, stem: str | None = None) -> Scorer:
    return lambda name, k: of(fold(name, k), Finding(method, model=model(f"{stem}-{k}") if stem else None))


def mean_light(known: list[LabelledPhoto], photos: list[LabelledPhoto]) -> Array:
    lights = np.array([to_working_space(p.sample.info) @ p.light for p in known])
    mean = (lights / lights.sum(axis=1, keepdims=True)).mean(axis=0)
    guesses = [np.linalg.solve(to_working_space(p.sample.info), mean) for p in photos]
    return angular_error(guesses, [photo.light for photo in photos])


def guessing(name: str, k: str) -> Array:
    return mean_light(
        [p for each in SETS for other in FOLDS if other != k for p in fold(each, other)], fold(name, k)
    )


ROWS: dict[str, Scorer] = {
    "The mean light": guessing,
    **{f"`{method}`": by_fold(method) for method in CLASSIC},
    "`luminance-net`": by_fold("luminance-net", "net"),
    "`luminance-table`, counted": by_fold("luminance-table", "table-counted"),
    "`luminance-table`": by_fold("luminance-table", "table"),
    "`luminance-table`, on Gehler-Shi alone": by_fold("luminance-table", "table-one-set"),
    "`luminance-table`, pretrained": by_fold("luminance-table", "pretrained-table"),
    "`shufflenet`": by_fold("shufflenet", "shufflenet-whole"),
    **{f"`shufflenet`, `{v}`": by_fold("shufflenet", f"shufflenet-{v}") for v in VARIANTS["shufflenet"]},
    "`shufflenet`, pretrained": by_fold("shufflenet", "pretrained-shufflenet"),
    "`shufflenet`, pretrained, on Gehler-Shi alone": by_fold("shufflenet", "tuned-on-one-set"),
    "`auto`'s histograms alone, 600 steps": by_fold("auto", "auto"),
    "`auto`, trained on the other sets": lambda name, k: of(fold(name, k), without(name)),
}


def five(angles: Array) -> str:
    return " / ".join(f"{figure:.2f}" for figure in astuple(score(angles))[1:6])


def costs() -> None:
    print("| | Parameters | FLOPs | Model | Whole estimate |")
    sample = photos_of(SETS[0])[0].sample
    for kind in VARIANTS:
        network, inputs = (
            LEARNERS[kind](()).eval(),
            (torch.ones(1, 3, GRID, GRID), torch.ones(1, 1, GRID, GRID)),
        )
        with FlopCounterMode(display=False) as counter, torch.no_grad():
            network(*inputs, torch.ones(1))
        calls = partial(runtime.run, kind, [sample], None), partial(estimate_of, sample, Finding(kind))
        times = [1000 * np.median(timeit.repeat(call, number=1, repeat=201)) for call in calls]
        size = sum(weights.numel() for weights in network.parameters())
        flops = counter.get_total_flops() / 1e6
        print(f"| {kind} | {size:,} | {flops:.0f} M | {times[0]:.1f} ms | {times[1]:.1f} ms |")


def net(path: Path) -> Finding:
    return Finding("luminance-net", model=path)


def main() -> None:
    print("| mean / median / trimean / best 25% / worst 25% |", " | ".join(SETS), "|")
    for title, scorer in ROWS.items():
        cells = [five(np.concatenate([scorer(name, k) for k in FOLDS])) for name in SETS]
        print(f"| {title} |", " | ".join(cells), "|", flush=True)

    print("| luminance-net on fold 1 |", " | ".join(SETS), "|")
    print("| The mean light |", " | ".join(f"{guessing(name, '1').mean():.2f}" for name in SETS), "|")
    for stem in ("net", *(f"net-{variant}" for variant in NET_VARIANTS)):
        print(
            f"| {stem} |",
            " | ".join(f"{by_fold('luminance-net', stem)(n, '1').mean():.2f}" for n in SETS),
            "|",
        )
    for tested, known in zip(SETS, SETS[::-1], strict=True):
        found = [
            of(photos_of(tested), net(model(f"net-{kind}on-{known}"))).mean() for kind in ("", "matching-")
        ]
        guess = mean_light(photos_of(known), photos_of(tested)).mean()
        print(
            f"{known} to {tested}: {found[0]:.2f}, with matching {found[1]:.2f}; the mean light {guess:.2f}"
        )
    costs()


if __name__ == "__main__":
    main()
