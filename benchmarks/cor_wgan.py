"""The experiments of Cor-WGAN's paper, and our default. Name sample counts to run only those."""

import sys

import numpy as np

from truewhite.color import Array
from truewhite.color.grid import nodes_of
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D65, xyz_to_lab
from truewhite.profiles.blend import Blend
from truewhite.profiles.folds import Model
from truewhite.profiles.inverse import inverted
from truewhite.profiles.regression import REGRESSIONS
from truewhite.training.cor_wgan import CorWgan

# In place of the paper's Pantone colours, which are not public.
TEST = np.random.default_rng(907).integers(0, 256, (907, 3)) / 255
LEVELS = {
    27: (0, 127, 254),
    64: (0, 85, 170, 255),
    125: (0, 63, 126, 189, 252),
    216: (0, 50, 100, 150, 200, 255),
}


def device(factors: Array | float) -> Model:
    return lambda rgb: xyz_to_lab(SRGB.curve.decode(rgb) @ (SRGB.to_xyz() * factors).T, D65)


def experiment(name: str, to_lab: Model, count: int, is_inverse: bool = False) -> None:
    levels = np.array(LEVELS[count]) / 255
    rgb = levels[np.rint(nodes_of(len(levels)) * (len(levels) - 1)).astype(int)]
    order = -1 if is_inverse else 1
    (inputs, outputs), (asked, truth) = (rgb, to_lab(rgb))[::order], (TEST, to_lab(TEST))[::order]
    blend, network = Blend(rgb, to_lab(rgb)), CorWgan(inputs, outputs)
    models = {method_name: method(inputs, outputs) for method_name, method in REGRESSIONS.items()}
    models |= {
        "cor-wgan": network.corrected(),
        "auto": (lambda lab: inverted(blend, lab)) if is_inverse else blend,
    }
    if (name, count) == ("sRGB", 64):
        models |= {"one branch": network.corrected(branches=1), "no correction": network.uncorrected()}
    unit = 255 if is_inverse else 1
    errors = {method: unit * np.linalg.norm(model(asked) - truth, axis=1) for method, model in models.items()}
    print(
        f"{name}, {count}:",
        ", ".join(f"{k} {e.mean():.2f} ({e.max():.1f})" for k, e in errors.items()),
        flush=True,
    )


def main() -> None:
    perturbed = device(np.random.default_rng(0).uniform(0.99, 1.01, (3, 3)))
    print("Mean (and largest) CIE 1976 difference; for the inverse, distance in RGB from 0 to 255")
    for count in map(int, sys.argv[1:] or LEVELS):
        experiment("sRGB", device(1.0), count)
        experiment("perturbed", perturbed, count)
        experiment("inverse", perturbed, count, is_inverse=True)


if __name__ == "__main__":
    main()
