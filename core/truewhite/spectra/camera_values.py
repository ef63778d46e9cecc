"""Examples that pair spectra with a camera's RGB values, from a table or from a photo of a chart."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.color.spectra import BANDS, reflectance_to_xyz
from truewhite.errors import TruewhiteError
from truewhite.profiles.patches import chart_in, chart_places, is_driven, places_in
from truewhite.profiles.ridge import Ridge
from truewhite.profiles.scale import scaled_values
from truewhite.spectra.examples import Examples, from_colors
from truewhite.spectra.model import TO_CONES, ModelInput, daylight
from truewhite.spectra.pairs import Pairs
from truewhite.storage.tables.curves import Surfaces
from truewhite.storage.tables.measurements import read_measurements

_GAMMAS = (1, 1.5, 1.8, 2.2, 2.6)
# RGB values belong to the spectra if a matrix predicts them with less than this share of their spread.
_WORST_MATCH = 0.45


def from_table(surfaces: Surfaces, table: Path, full_scale: float | None) -> Examples:
    found = read_measurements(table)
    if found.device_values is None:
        raise TruewhiteError(f"{table}: it has no columns R, G and B")
    spectra = surfaces.spectra[places_in(found.names, surfaces.names, table)]
    rgb, notes = scaled_values(table, found, reflectance_to_xyz(BANDS, spectra), full_scale)
    if found.device_class in ("output", "display") or is_driven(rgb):
        note = "ignored the RGB values, which look like a printer's and not a camera's"
        return replace(from_colors(surfaces.spectra), notes=(note,))
    examples = _from_values(rgb, spectra, table, _GAMMAS)
    kind = "a sensor (they are linear)" if examples.input.gamma == 1 else "a rendered picture"
    return replace(examples, notes=(*notes, f"the RGB values were taken to come from {kind}"))


def from_chart(surfaces: Surfaces, photo: Path) -> Examples:
    rgb, is_clipped, origin = chart_in(photo)
    is_raw = origin.values == "raw"
    spectra = surfaces.spectra[
        chart_places(surfaces.names, reflectance_to_xyz(BANDS, surfaces.spectra), photo)
    ]
    examples = _from_values(rgb[~is_clipped], spectra[~is_clipped], photo, (1,) if is_raw else _GAMMAS)
    wanted = replace(
        examples.input, takes="sensor" if is_raw else "picture", camera=origin.camera if is_raw else None
    )
    notes = [f"left out {is_clipped.sum()} of the 24 patches as overexposed"] * bool(is_clipped.any())
    return Examples(examples.pairs, wanted, tuple(notes))


def _from_values(values: Array, spectra: Array, path: Path, gammas: tuple[float, ...]) -> Examples:
    colors = from_colors(spectra).pairs.rgb

    def mismatch(gamma: float) -> float:
        predicted = colors @ np.linalg.lstsq(colors, values**gamma)[0]
        return float(
            np.std(np.maximum(predicted, 0) ** (1 / gamma) - values) / (values.std(axis=0).mean() + 1e-9)
        )

    gamma = min(gammas, key=mismatch)
    white = np.linalg.lstsq(colors, values**gamma)[0].sum(axis=0)
    if mismatch(gamma) > _WORST_MATCH or white.min() <= 0:
        raise TruewhiteError(f"{path}: its RGB values do not match the spectra; are both in the same order?")
    red, green, blue = white.tolist()
    wanted = ModelInput("sensor" if gamma == 1 else "picture", gamma, (red, green, blue))
    rgb = values**gamma / white
    return Examples(Pairs(rgb, spectra, _fitted_responses(rgb, spectra) if gamma == 1 else None), wanted)


def _fitted_responses(rgb: Array, spectra: Array) -> Array:
    """A sensor's curves, estimated from the pairs as a mixture of the eye's, plus a smooth remainder."""
    cones = TO_CONES @ daylight()
    seen = cones.sum(axis=0) ** 0.5
    prior = cones.T @ cones + 1e-3 * np.outer(seen, seen) * np.exp(-np.square((BANDS[:, None] - BANDS) / 30))
    weights = 1 / np.sqrt(rgb.mean(axis=1, keepdims=True) + 0.02)  # noise grows with the light
    factor = np.linalg.cholesky(prior + 1e-12 * np.eye(len(BANDS)))
    solved = Ridge(weights * spectra @ factor, weights * rgb)
    return np.asarray((factor @ solved.weights(min(10.0 ** np.arange(-9, -1), key=solved.left_out_error))).T)
