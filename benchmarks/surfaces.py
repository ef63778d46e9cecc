"""The built-in model of spectra on surfaces that it never saw, beside colour-science and Bradford."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import colour
import numpy as np

import truewhite
from scripts.make_surfaces import WEIGHTS, split
from truewhite.color import Array
from truewhite.color.adaptation import adaptation_matrix
from truewhite.color.difference import delta_e2000
from truewhite.color.spaces import LINEAR_REC2020, SRGB
from truewhite.color.spectra import BANDS, observer, responses, standard_light
from truewhite.color.xyz import D65, xyz_to_lab
from truewhite.formats.picture import Picture, space_encoding
from truewhite.spectra.model import daylight, read_model
from truewhite.spectra.pairs import rmse
from truewhite.spectra.relight import relighting
from truewhite.spectra.scene import Scene

UNSEEN_SETS = ("aces_training_190", "colorchecker_sg_after_nov2014", "agfa_it872_288")
_EACH = 50  # surfaces of each set, as two of the peers take up to a second for one
_SHAPE = colour.SpectralShape(400, 700, 10)
_OBSERVER = colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"].copy().align(_SHAPE)
_DAYLIGHT = colour.SDS_ILLUMINANTS["D65"].copy().align(_SHAPE)
PEERS: dict[str, Callable[[Array], Any]] = {
    "Otsu 2018": colour.recovery.XYZ_to_sd_Otsu2018,
    "Jakob 2019": lambda xyz: colour.recovery.XYZ_to_sd_Jakob2019(xyz, _OBSERVER, _DAYLIGHT),
    "Mallett 2019": lambda xyz: colour.recovery.RGB_to_sd_Mallett2019(SRGB.from_xyz() @ xyz),
    "Meng 2015": lambda xyz: colour.recovery.XYZ_to_sd_Meng2015(xyz, _OBSERVER, _DAYLIGHT),
    "Smits 1999": lambda xyz: colour.XYZ_to_sd(adaptation_matrix(D65, np.ones(3)) @ xyz, "Smits 1999"),
}


def scene_with(xyz: Array) -> Scene:
    pixels = (xyz @ LINEAR_REC2020.from_xyz().T)[None].astype(np.float32)
    return Scene(Picture(pixels, space_encoding(LINEAR_REC2020), 1), read_model())


def main() -> None:
    warnings.simplefilter("ignore")
    sets = {name: split(name)[1] for name in (*UNSEEN_SETS, *WEIGHTS)}
    print("| Mean RMSE | Truewhite |", " | ".join(PEERS), "|")
    for name, spectra in sets.items():
        spectra = spectra[np.linspace(0, len(spectra) - 1, _EACH).astype(int)]
        xyz = spectra @ daylight().T
        scene = scene_with(xyz)
        found = [scene.spectra(scene.picture.pixels[0])]
        for peer in PEERS.values():
            found.append(
                np.array([np.interp(BANDS, sd.wavelengths, sd.values) for sd in map(peer, xyz)]).clip(0, 1)
            )
        print(
            f"| {name} |", " | ".join(f"{rmse(each, spectra).mean():.4f}" for each in found), "|", flush=True
        )

    print("| Mean dE2000 / 95th percentile | relight | Bradford |")
    spectra = np.vstack([sets[name] for name in UNSEEN_SETS])
    xyz = spectra @ daylight().T
    scene = scene_with(xyz)
    for name in ("A", "D50", "F2", "F11", "LED-B3"):
        to_xyz = responses(observer(), standard_light(name))
        truth = xyz_to_lab(spectra @ (adaptation_matrix(to_xyz.sum(axis=1), D65) @ to_xyz).T, D65)
        relit = relighting(scene, standard_light(name), True, np.eye(3))(scene.picture.pixels)[0]
        # Bradford to the lamp and back to a white of D65 leaves each colour as it is.
        errors = [delta_e2000(xyz_to_lab(each, D65), truth) for each in (relit, xyz)]
        print(f"| {name} |", " | ".join(f"{e.mean():.2f} / {np.percentile(e, 95):.2f}" for e in errors), "|")

    colors = np.random.default_rng(0).random((1000, 1000, 3), np.float32)
    start = time.perf_counter()
    truewhite.recover_spectra(colors)
    middle = time.perf_counter()
    list(map(PEERS["Otsu 2018"], colors[0] @ SRGB.to_xyz().T))
    theirs = 1000 * (time.perf_counter() - middle)
    print(f"Microseconds for a pixel of any colour: {middle - start:.2f}; Otsu 2018: {theirs:.0f}")


if __name__ == "__main__":
    main()
