"""Two shots of one simulated swatch under different lamps: what `truewhite compare --region` finds."""

import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import truewhite
from scripts.make_surfaces import SPECTRAL, spectra_of, split
from scripts.simulate import digitize, mosaic, save_dng
from truewhite.color import Array
from truewhite.color.difference import delta_e2000
from truewhite.color.spectra import responses, standard_light
from truewhite.estimation.methods import METHODS
from truewhite.formats.raw.dng import DngTag
from truewhite.formats.raw.dng_writer import Tags
from truewhite.spectra.model import daylight
from truewhite.storage.tables.curves import read_sensitivities

SWATCHES, SIZE = 40, 384
LAMPS = ("A", "D50", "D65", "D75", "F2", "F11", "LED-B1", "LED-B3", "LED-B5")
REGION, GREY = (128, 128, 128, 128), (16, 16, 48, 48)
SENSOR = read_sensitivities(SPECTRAL / "cameras/aces/Sony_ILCE-7M3.csv")
IN_DAYLIGHT = responses(SENSOR, standard_light("D65"))
_TRAINING = spectra_of("aces_training_190")
TAGS: Tags = {
    DngTag.COLOR_MATRIX: ("2i", np.linalg.lstsq(_TRAINING @ daylight().T, _TRAINING @ IN_DAYLIGHT.T)[0].T),
    DngTag.AS_SHOT_NEUTRAL: ("2I", responses(SENSOR, standard_light("D55")).sum(axis=1)),
}
WAYS: dict[str, truewhite.LightOptions] = {
    "Uncorrected": {"method": "as-shot"},
    **{f"`{method}`": {"method": method} for method in METHODS if method not in ("as-shot", "chart")},
}


def shot(path: Path, dye: Array, lamp: str, has_backdrop: bool, rng: np.random.Generator) -> Path:
    """A plain weave with soft folds and a faint sheen, on grey card or filling the frame."""
    recorded = responses(SENSOR, standard_light(lamp))
    y, x = np.mgrid[:SIZE, :SIZE] + rng.uniform(0, 10, (2, 1, 1))
    weave = np.sin(x / 1.7) * np.sin(y / 1.7)
    folds = cv2.resize(rng.normal(1, 0.04, (12, 12)), (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)
    colors = ((1 + 0.2 * weave) * folds)[..., None] * (recorded @ dye)
    colors += 0.02 * weave.clip(0)[..., None] ** 2 * recorded.sum(axis=1)
    if has_backdrop:
        colors[(abs(x - SIZE / 2) > 110) | (abs(y - SIZE / 2) > 110)] = 0.35 * recorded.sum(axis=1)
    values = mosaic(0.45 * colors * (1 - 0.15 * (x / SIZE - 0.5)[..., None] ** 2))
    return save_dng(path, digitize(rng.normal(values, np.sqrt(values.clip(0) / 15000))), tags=TAGS)


def colors_in(shots: list[Path], options: truewhite.LightOptions) -> Array:
    """The Lab (2, 3) that `compare` finds."""
    found = truewhite.compare(shots[0], shots[1], region=REGION, **options)
    return np.array([found.lab_a, found.lab_b])


def measure(dye: Array, folder: Path, rng: np.random.Generator) -> tuple[dict[str, list[float]], Array]:
    """For each way, how far the two shots are from each other, and from the grey card's answer."""
    lamps = rng.choice(LAMPS, 2, replace=False)
    alone, on_grey = (
        [shot(folder / f"{lamp}-{backed}.dng", dye, lamp, backed, rng) for lamp in lamps]
        for backed in (False, True)
    )
    right = colors_in(on_grey, {"grey": GREY})
    colors = {name: colors_in(on_grey, options) for name, options in WAYS.items()}
    colors |= {"`--grey` on the backdrop": right, "No backdrop": colors_in(alone, {})}
    found = {name: [float(delta_e2000(*lab)), delta_e2000(lab, right).mean()] for name, lab in colors.items()}
    return found, np.vstack(
        [truewhite.correct(p, method=m) for m in ("as-shot", "shufflenet") for p in on_grey]
    )


def main() -> None:
    rng, results = np.random.default_rng(0), []
    for dye in split("tm30_4880")[1][:SWATCHES]:
        with tempfile.TemporaryDirectory() as folder:
            results.append(measure(dye, Path(folder), rng))
    picture = np.hstack([shots for _, shots in results[:8]])
    picture = cv2.resize(picture, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA) // 256
    Image.fromarray(picture.astype(np.uint8)).save(Path(__file__).parents[1] / "docs/fabric.jpg", quality=85)
    print("| Method | Between the shots | From the grey card's answer |")
    for name in results[0][0]:
        means = np.mean([found[name] for found, _ in results], axis=0)
        print("| {} | {:.1f} | {:.1f} |".format(name, *means))


if __name__ == "__main__":
    main()
