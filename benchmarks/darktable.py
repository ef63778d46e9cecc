"""How near darktable comes to `truewhite.apply` on real photos with casts: `python -m benchmarks.darktable`.

Every photo is corrected in full, so that none is near only because it was left alone.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import truewhite
from benchmarks import inputs
from tests.hosts.darktable.pictures import difference
from tests.hosts.rendering import by_darktable

CASTS = inputs.SHARED / "casts"
SIZE = 480
UNDER_WATER = ("diver_green.jpg", "turtle.jpg")
BLOWN_WHITE = 252  # in all three channels


def copy_small(folder: Path) -> None:
    folder.mkdir()
    for path in [*CASTS.glob("real/*.jpg"), *CASTS.glob("pairs/*.jpg")]:
        if not path.stem.endswith("_truth"):
            with Image.open(path) as photo:
                photo.thumbnail((SIZE, SIZE))
                photo.save(folder / path.name, quality=95)


def report(home: Path, workflow: str, results: list[truewhite.Result]) -> None:
    shutil.rmtree(home / ".config", ignore_errors=True)  # the versions cannot share a library
    renderings, means, blown = by_darktable(home, workflow), {}, []
    for result in results:
        errors = difference(renderings[result.path.name], result.path, result.correction)
        means[result.path.name] = errors.mean()
        with Image.open(result.path) as photo:
            blown.append(errors[np.asarray(photo).min(axis=-1) >= BLOWN_WHITE])
    worst = max(means, key=means.__getitem__)
    print(
        f"darktable {workflow}: mean {np.mean(list(means.values())):.2f} over {len(means)} photos, "
        f"worst {means[worst]:.2f} ({worst}), "
        f"under water {' and '.join(f'{means[name]:.2f}' for name in UNDER_WATER)}, "
        f"blown whites {np.concatenate(blown).mean():.2f}",
        flush=True,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        copy_small(folder := Path(name) / "in")
        results = list(truewhite.write_sidecars(folder, "darktable", assume_cast=True))
        for workflow in ("4.2 legacy", "5.0 modern"):
            report(Path(name), workflow, results)


if __name__ == "__main__":
    main()
