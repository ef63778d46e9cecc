import colour
import numpy as np
import pytest

import truewhite
from scripts.make_surfaces import SPECTRAL, spectra_of
from scripts.simulate import dyed
from tests.helpers import needs_shared
from truewhite.color.difference import delta_e2000
from truewhite.color.spaces import PROPHOTO, SRGB
from truewhite.color.spectra import BANDS, Curves, observer, responses, standard_light
from truewhite.color.xyz import D65, xyz_to_lab
from truewhite.formats.picture import UNTAGGED_FLOAT, Picture
from truewhite.spectra import fitting
from truewhite.spectra.bounds import match_colors
from truewhite.spectra.examples import from_colors
from truewhite.spectra.model import METHODS, TO_CONES, daylight, read_model
from truewhite.spectra.options import SPECTRUM_METHODS
from truewhite.spectra.pairs import rmse
from truewhite.spectra.readings import lab_under
from truewhite.spectra.relight import relighting
from truewhite.spectra.scene import Scene
from truewhite.storage.tables.curves import read_sensitivities

CHART = np.array([patch[BANDS] for patch in colour.SDS_COLOURCHECKERS["BabelColor Average"].values()])


def prints(count, seed=0):
    """Of three dyes, so that a colour has just one spectrum."""
    return dyed(np.random.default_rng(seed).uniform(0, 2, (count, 3)))


def as_srgb(spectra):
    return (spectra @ (SRGB.from_xyz() @ daylight()).T)[None].astype(np.float32)


@pytest.mark.parametrize("name", ["A", "D50", "F11", "LED-B3"])
def test_lab_under_a_light_agrees_with_colour_science(name):
    light, shape = colour.SDS_ILLUMINANTS[name.replace("F", "FL")], colour.SpectralShape(380, 780, 5)
    seen = colour.MSDS_CMFS["cie_2_1931"][shape.wavelengths] * light[shape.wavelengths][:, None]
    fine = np.array(
        [p.copy().align(shape).values for p in colour.SDS_COLOURCHECKERS["BabelColor Average"].values()]
    )
    assert (
        delta_e2000(lab_under(CHART, standard_light(name)), xyz_to_lab(fine @ seen, seen.sum(0))).max() < 0.2
    )


def test_a_narrow_line_of_a_lamp_counts_in_full():
    wavelengths = np.arange(380, 780, 0.1)
    lamp = Curves(wavelengths, (1 + 1e4 * (abs(wavelengths - 545.5) < 0.15))[None])
    assert responses(observer(), lamp)[1, 14:16].sum() > 0.95


def test_any_spectrum_is_brought_to_a_real_colour():
    rng, known = np.random.default_rng(0), TO_CONES @ daylight()
    real = rng.random((500, 31)) ** rng.uniform(0.2, 6, (500, 1)) * 10 ** rng.uniform(-3, 0, (500, 1))
    found = match_colors(rng.normal(0.4, 0.5, (500, 31)), real @ known.T, known)
    assert found.min() >= 0 and found.max() <= 1
    assert np.allclose(found @ known.T, real @ known.T, rtol=1e-3, atol=1e-7)
    assert np.allclose(match_colors(CHART, CHART @ known.T, known), CHART)


def test_the_whole_srgb_cube_is_reproduced():
    rng = np.random.default_rng(0)
    corners = np.indices((2, 2, 2)).reshape(3, -1).T
    pixels = np.vstack([255 * corners, rng.integers(0, 256, (3000, 3)), 255 * rng.beta(0.2, 0.2, (3000, 3))])
    pixels = pixels.astype(np.uint8)[None]
    cube = truewhite.recover_spectra(pixels)
    assert cube.shape == (1, 6008, 31) and cube.min() >= 0 and cube.max() <= 1
    given = SRGB.curve.decode(pixels / 255) @ SRGB.to_xyz().T
    assert delta_e2000(xyz_to_lab(cube @ daylight().T, D65), xyz_to_lab(given, D65)).max() < 0.1
    assert cube[0, 0].max() < 1e-4 and cube[0, 7].min() > 0.99


def test_impossible_and_missing_colours_give_spectra_within_bounds():
    pixels = np.random.default_rng(0).random((20, 20, 3)) @ (SRGB.from_xyz() @ PROPHOTO.to_xyz()).T
    pixels[0, :4] = [[np.nan, 0, 1], [np.inf, 1, 1], [50, 20, 1], [-1, -1, -1]]
    cube = truewhite.recover_spectra(pixels)
    assert cube.min() >= 0 and cube.max() <= 1


def test_colours_outside_srgb_are_reproduced_from_float_pictures():
    surface = np.where(abs(BANDS - 500) < 35, 0.6, 0.02)[None]
    assert as_srgb(surface).min() < -0.05
    assert np.allclose(as_srgb(truewhite.recover_spectra(as_srgb(surface))[0]), as_srgb(surface), atol=1e-3)


@pytest.mark.filterwarnings("ignore::colour.utilities.ColourRuntimeWarning")
def test_the_built_in_model_beats_otsu_on_a_chart_that_it_never_saw():
    otsu = np.array([colour.recovery.XYZ_to_sd_Otsu2018(xyz)[BANDS] for xyz in CHART @ daylight().T])
    assert rmse(truewhite.recover_spectra(as_srgb(CHART))[0], CHART).mean() < 0.9 * rmse(otsu, CHART).mean()


@pytest.mark.parametrize("method", SPECTRUM_METHODS)
def test_each_method_learns_dyes_and_survives_its_file(method, tmp_path):
    unseen = from_colors(prints(50, seed=1)).pairs
    fit = fitting.fit(from_colors(prints(150)), method)
    (tmp_path / "m.json").write_bytes(bytes(fit.model))
    found = read_model(tmp_path / "m.json")(unseen.rgb)
    limit = {
        "kernel": 0.001,
        "broad-learning": 0.002,
        "weighted-regression": 0.002,
        "partial-least-squares": 0.004,
    }
    assert rmse(found, unseen.spectra).mean() < limit.get(method, 0.025)
    assert np.abs(found - fit.model(unseen.rgb)).max() < 2e-3
    assert 0.5 < fit.errors.mean() / rmse(found, unseen.spectra).mean() < 4
    assert tuple(METHODS) == SPECTRUM_METHODS


def test_a_few_dyed_samples_are_not_mixed_with_other_surfaces():
    assert fitting.fit(from_colors(prints(30)), "kernel").notes == ()


@needs_shared
def test_the_default_meets_its_target_on_it8():
    camera = read_sensitivities(SPECTRAL / "cameras/aces/Nikon_D5300.csv")
    examples = fitting.from_sensitivities(spectra_of("agfa_it872_288"), camera, standard_light("D65"))
    assert fitting.fit(examples, "kernel").errors.mean() < 0.0012


def relit(pixels, light, adapts=True):
    scene = Scene(Picture(pixels, UNTAGGED_FLOAT, 1), read_model())
    return relighting(scene, standard_light(light), adapts, np.eye(3))(pixels)[0]


@pytest.mark.parametrize("light", ["A", "F2", "F11"])
def test_relighting_beats_bradford_and_keeps_greys(light):
    truth = lab_under(CHART, standard_light(light))
    white = relit(np.ones((1, 1, 3), np.float32), light, adapts=False)[0]
    ours = xyz_to_lab(relit(as_srgb(CHART), light, adapts=False), white)
    plain = colour.chromatic_adaptation(CHART @ daylight().T, D65, white, transform="Bradford")
    assert delta_e2000(ours, truth).mean() < 0.7 * delta_e2000(xyz_to_lab(plain, white), truth).mean()
    greys = np.geomspace(0.002, 3, 40, dtype=np.float32)[None, :, None].repeat(3, 2)
    assert np.abs(xyz_to_lab(relit(greys, light), D65)[:, 1:]).max() < 1.5


def test_relighting_to_daylight_changes_nothing():
    pixels = np.random.default_rng(0).uniform(-0.1, 1.5, (1, 500, 3)).astype(np.float32)
    assert np.allclose(relit(pixels, "D65"), pixels[0] @ SRGB.to_xyz().T, atol=1e-3)
