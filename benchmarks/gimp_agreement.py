"""How far the plug-in in real GIMP is from `truewhite correct`, on real photos with casts."""

import tempfile
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

import truewhite
from benchmarks.casts import difference
from benchmarks.inputs import SHARED
from tests.editors import NEW, OLD
from tests.hosts.gimp.driving import started

_RUN = "image = load('a.tif')\nassert not balance(image, assume_cast=True)\nexport(image, 'b.tif')"


def main() -> None:
    paths = sorted(SHARED.glob("casts/real/*.jpg"))
    for release in (NEW, OLD):
        with tempfile.TemporaryDirectory() as name, started(release, Path(name)) as gimp:
            errors = {}
            for path in paths:
                # As a TIFF, so that no two JPEG decoders are compared.
                pixels = np.array(Image.open(path).convert("RGB"))
                tifffile.imwrite(gimp.home / "a.tif", pixels, metadata=None)
                gimp(_RUN)
                wanted = truewhite.correct(gimp.home / "a.tif", assume_cast=True)
                errors[path.name] = difference(tifffile.imread(gimp.home / "b.tif")[..., :3], wanted)
            worst = max(errors, key=errors.__getitem__)
            mean = np.mean(list(errors.values()))
            print(f"GIMP {gimp.folder.name}: mean {mean:.2f}, worst {errors[worst]:.2f} ({worst})")


if __name__ == "__main__":
    main()
