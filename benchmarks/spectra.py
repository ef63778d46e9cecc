"""The broad learning paper's experiment, then with noise and across sets. Draws docs/spectra-curves.png."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from scripts.make_surfaces import SPECTRAL, spectra_of
from truewhite.color import Array
from truewhite.color.difference import delta_e76, delta_e2000
from truewhite.color.spectra import BANDS, standard_light
from truewhite.spectra.bounds import match_colors
from truewhite.spectra.fitting import from_sensitivities
from truewhite.spectra.model import METHODS
from truewhite.spectra.pairs import Pairs, rmse
from truewhite.spectra.readings import lab_under
from truewhite.storage.tables.curves import read_sensitivities

SETS = {"Munsell": "munsell_matt_1269", "IT8.7/2": "agfa_it872_288"}
CAMERAS = {
    "Nikon D7200, predicted": "estimated/Nikon_D7200_ESTIMATED",
    "Nikon D5300, measured": "aces/Nikon_D5300",
}
MEASURED = "Nikon D5300, measured"
D65 = standard_light("D65")
Noise = Callable[[Array, Array], Array]
"""Given colours and standard normal values, the colours as recorded."""
NOISES: dict[str, Noise] = {
    "1% of each value": lambda rgb, normal: rgb * (1 + 0.01 * normal),
    "1% of white": lambda rgb, normal: rgb + 0.01 * normal,
}


def pairs_of(name: str, camera: str) -> Pairs:
    sensor = read_sensitivities(SPECTRAL / f"cameras/{CAMERAS[camera]}.csv")
    return from_sensitivities(spectra_of(SETS[name]), sensor, D65).pairs


def recovered(pairs: Pairs, rgb: Array) -> dict[str, Array]:
    """By each method as published, and by the default as used: held to the colour and within 0 and 1."""
    found = {name: method.build(pairs, method.tune(pairs))(rgb) for name, method in METHODS.items()}
    assert pairs.responses is not None
    return {"default": match_colors(found["kernel"], rgb, pairs.responses)} | found


def ten_fold(pairs: Pairs, tested: Array, repeats: int) -> dict[str, Array]:
    """Spectra (repeats, surfaces, bands) from the colours `tested`. Each fold does its own tuning."""
    found = {name: np.empty((repeats, *pairs.spectra.shape)) for name in ("default", *METHODS)}
    for repeat in range(repeats):
        for is_held in np.equal.outer(range(10), np.random.default_rng(repeat).permutation(len(pairs)) % 10):
            for name, spectra in recovered(pairs[~is_held], tested[is_held]).items():
                found[name][repeat, is_held] = spectra
    return found


def goodness_of_fit(first: Array, second: Array) -> Array:
    """GFC: the cosine between two spectra."""
    sizes = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return np.asarray(np.abs((first * second).sum(axis=-1)) / sizes)


def figures(found: Array, truth: Array) -> str:
    labs = lab_under(found, D65), lab_under(truth, D65)
    spectral = f"{rmse(found, truth).mean():.5f} / {goodness_of_fit(found, truth).mean():.4f}"
    return f"{spectral} / {delta_e76(*labs).mean():.2f} / {delta_e2000(*labs).mean():.2f}"


def print_table(title: str, columns: dict[str, dict[str, str]]) -> None:
    print(f"\n| {title} |", " | ".join(columns), "|")
    for name in ("default", *METHODS):
        print(f"| `{name}` |", " | ".join(column[name] for column in columns.values()), "|", flush=True)


def draw(curves: dict[str, tuple[Array, dict[str, Array]]]) -> None:
    figure = Figure((13, 6), layout="constrained")
    for row, (title, (truth, found)) in zip(figure.subplots(2, 4), curves.items(), strict=True):
        order = rmse(found["default"][0], truth).argsort()
        for axes, share in zip(row, (25, 50, 75, 99), strict=True):
            surface = order[len(order) * share // 100]
            axes.plot(BANDS, truth[surface], color="0.75", linewidth=5, label="measured")
            for name in ("default", "broad-learning", "weighted-regression", "partial-least-squares"):
                axes.plot(BANDS, found[name][0, surface], linewidth=1, label=name)
            axes.set(title=f"{title}: percentile {share} of the error", xlabel="nm", ylim=0)
    figure.axes[0].legend(fontsize=8)
    figure.savefig(Path(__file__).parents[1] / "docs/spectra-curves.png", dpi=80)


def main() -> None:
    for camera in CAMERAS:
        curves = {}
        for name in SETS:
            pairs = pairs_of(name, camera)
            curves[name] = pairs.spectra, ten_fold(pairs, pairs.rgb, repeats=10)
        cells = {
            name: {m: figures(x, truth) for m, x in found.items()} for name, (truth, found) in curves.items()
        }
        print_table(f"{camera}: RMSE / GFC / dE76 / dE2000", cells)
    draw(curves)
    for name, (truth, found) in curves.items():
        print(f"{name}, odd surfaces only: {rmse(found['default'], truth)[:, 1::2].mean():.5f}")

    cells = {}
    for name, other in zip(SETS, reversed(SETS), strict=True):
        clean, others = pairs_of(name, MEASURED), pairs_of(other, MEASURED)
        normal = np.random.default_rng(0).standard_normal(clean.rgb.shape)
        runs = {f"{name}, fitted on {other}": recovered(others, clean.rgb)}
        for level, noise in NOISES.items():
            noisy = Pairs(noise(clean.rgb, normal), clean.spectra, clean.responses)
            runs[f"{name}, {level}"] = ten_fold(noisy, noisy.rgb, repeats=1)
            runs[f"{name}, {level}, fitted without"] = ten_fold(clean, noisy.rgb, repeats=1)
        for title, found in runs.items():
            cells[title] = {method: f"{rmse(x, clean.spectra).mean():.4f}" for method, x in found.items()}
    print_table("RMSE", cells)


if __name__ == "__main__":
    main()
