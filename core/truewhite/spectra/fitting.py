"""Making a model from a user's spectra, with their RGB values, a chart photo or a camera's sensitivities."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.color.spectra import BANDS, Curves, reflectance_to_xyz, responses, with_white
from truewhite.color.xyz import xyz_to_lab
from truewhite.errors import TruewhiteError, UsageError
from truewhite.profiles.folds import folds_of
from truewhite.profiles.patches import chart_in, chart_places, is_driven, places_in
from truewhite.profiles.ridge import Ridge
from truewhite.profiles.scale import scaled_values
from truewhite.spectra.model import METHODS, MOST_PAIRS, TO_CONES, Model, ModelInput, daylight, read_model
from truewhite.spectra.pairs import Pairs, rmse, shuffled
from truewhite.storage.tables.curves import Surfaces, read_light, read_sensitivities, read_surfaces
from truewhite.storage.tables.measurements import read_measurements

COLORCHECKER = Path(__file__).with_name("colorchecker.csv")
_FEWEST = 12
_ENOUGH_ALONE = 150  # with fewer spectra, adding built-in surfaces is tried too
_GAP = 10  # in Lab: a built-in surface nearer than this to one of the user's is left out
_GAMMAS = (1, 1.5, 1.8, 2.2, 2.6)
# RGB values belong to the spectra if a matrix predicts them with less than this share of their spread.
_WORST_MATCH = 0.45
_FOLDS = 8


@dataclass(frozen=True, eq=False)
class Examples:
    pairs: Pairs
    input: ModelInput
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    errors: Array  # the RMSE of each of the user's spectra, when it was held out
    notes: tuple[str, ...]


def read_examples(
    light: str,
    full_scale: float | None,
    spectra: Path | None = None,
    chart: Path | None = None,
    rgb: Path | None = None,
    sensitivities: Path | None = None,
) -> Examples:
    """What to learn from, out of the files that `fit_spectra` was given."""
    if sensitivities:
        curves = read_surfaces(spectra).spectra if spectra else read_model().pairs.spectra
        examples = from_sensitivities(curves, read_sensitivities(sensitivities), read_light(light))
    elif chart:
        examples = _from_chart(read_surfaces(spectra or COLORCHECKER), chart)
    elif spectra is None:
        raise UsageError("give a table of spectra, --chart or --sensitivities")
    elif (surfaces := read_surfaces(spectra)).has_rgb or rgb:
        examples = _from_table(surfaces, rgb or spectra, full_scale)
        if examples.input.takes != "colour":
            return examples
    else:
        examples = from_colors(surfaces.spectra)
    unused = [name for name, value in (("--rgb", rgb), ("--full-scale", full_scale)) if value]
    notes = [f"{name} is not used: the model takes no RGB values from a table" for name in unused]
    return replace(examples, notes=(*notes, *examples.notes))


def from_colors(spectra: Array) -> Examples:
    known = TO_CONES @ daylight()
    return Examples(Pairs(spectra @ known.T, spectra, known), ModelInput())


def from_sensitivities(spectra: Array, sensor: Curves, light: Curves) -> Examples:
    known = responses(sensor, light)
    if not known.sum(axis=1).min() > 1e-4:
        raise TruewhiteError("one of the camera's channels records nothing under that light")
    known = with_white(known)
    return Examples(Pairs(spectra @ known.T, spectra, known), ModelInput("sensor"))


def _from_table(surfaces: Surfaces, table: Path, full_scale: float | None) -> Examples:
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


def _from_chart(surfaces: Surfaces, photo: Path) -> Examples:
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


def fit(examples: Examples, method: str) -> Fit:
    own, notes = examples.pairs, list(examples.notes)
    if len(own) < _FEWEST:
        raise TruewhiteError(f"a model needs {_FEWEST} or more spectra, not {len(own)}")
    if len(own) > MOST_PAIRS:
        notes.append(f"used {MOST_PAIRS:,} of the {len(own):,} spectra, picked at random")
        own = own[shuffled(len(own))[:MOST_PAIRS]]
    fold_of = folds_of(own.spectra, _FOLDS)
    if len({*fold_of}) < _FOLDS:
        raise TruewhiteError(f"a model needs {_FOLDS} or more spectra that differ")
    fits = []
    for fills in (False, True) if len(own) < _ENOUGH_ALONE else (False,):
        whole = _with_gaps_filled(own) if fills else own
        model, errors = Model(whole, method, METHODS[method].tune(whole), examples.input), np.empty(len(own))
        for is_held in np.equal.outer(range(_FOLDS), fold_of):
            rest = _with_gaps_filled(own[~is_held]) if fills else own[~is_held]
            errors[is_held] = rmse(replace(model, pairs=rest)(own.rgb[is_held]), own.spectra[is_held])
        filled = ["added built-in surfaces for the colours that your spectra do not cover"] * fills
        fits.append(Fit(model, errors, (*notes, *filled)))
    return min(fits, key=lambda each: each.errors.mean())


def _with_gaps_filled(own: Pairs) -> Pairs:
    others = read_model().pairs
    own_lab, other_lab = (xyz_to_lab(reflectance_to_xyz(BANDS, pairs.spectra)) for pairs in (own, others))
    others = others[np.linalg.norm(other_lab[:, None] - own_lab, axis=2).min(axis=1) > _GAP]
    if own.responses is None:
        rgb = others.rgb @ np.linalg.lstsq(from_colors(own.spectra).pairs.rgb, own.rgb)[0]
    else:
        rgb = others.spectra @ own.responses.T
    return Pairs(np.vstack([own.rgb, rgb]), np.vstack([own.spectra, others.spectra]), own.responses)
