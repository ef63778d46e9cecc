"""Angular error of each method on the labelled thumbnails, and how honest `uncertainty` is."""

import numpy as np

from benchmarks.left_out import CLASSIC, TEST_SETS, brief, errors, estimate_of, photos_of, without
from truewhite.color.difference import angular_error
from truewhite.estimation.options import Finding

# The uncertainty was widened to fit these cameras of NUS-8, so they are not in its figures.
TUNED_ON = ("Canon1DsMkIII", "FujifilmXM1", "OlympusEPL6", "SamsungNX2000")


def main() -> None:
    print("| mean / median / worst 25% |", " | ".join(TEST_SETS), "|")
    for method in ("auto", *CLASSIC):
        cells = [
            brief(errors(((p.sample, p.light) for p in photos_of(name)), finding))
            for name in TEST_SETS
            for finding in [without(name) if method == "auto" else Finding(method)]
        ]
        print(f"| `{method}` |", " | ".join(cells), "|", flush=True)

    print("| | within the uncertainty | surest half | other half | named as unsure | their error |")
    for name in TEST_SETS:
        photos = [photo for photo in photos_of(name) if photo.camera not in TUNED_ON]
        found = [estimate_of(photo.sample, without(name)) for photo in photos]
        angles = angular_error([f.illuminant for f in found], [photo.light for photo in photos])
        claimed, named = np.array([f.uncertainty for f in found]), np.array([f.is_unsure for f in found])
        surest, others = np.array_split(angles[claimed.argsort()], 2)
        print(
            f"| {name} | {(angles <= claimed).mean():.0%} | {surest.mean():.2f} | {others.mean():.2f} |",
            f"{named.mean():.0%} | {angles[named].mean():.2f} |",
        )


if __name__ == "__main__":
    main()
