"""Our demosaicing beside LibRaw's default, on the half of ../shared/data/finished it was not tuned on."""

import cv2
import numpy as np
from PIL import Image

from benchmarks.inputs import SHARED
from scripts.simulate import RGGB, X_TRANS, mosaic
from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.correction import demosaic
from truewhite.formats.raw import through_libraw


def scores(photo: Array, pattern: Array, blur: float, noise: float) -> list[float]:
    """PSNR in dB of ours and of LibRaw (AHD, or three Markesteijn passes), on sRGB values."""
    linear = SRGB.curve.decode(
        photo[: len(photo) // 2 * 2, : photo.shape[1] // 2 * 2].astype(np.float32) / 255
    )
    linear = cv2.GaussianBlur(linear, (0, 0), blur) if blur else linear
    values = mosaic(linear, pattern)
    values += (
        noise * np.sqrt(values + 0.005) * np.random.default_rng(0).standard_normal(values.shape, np.float32)
    )
    values = np.minimum(values, 1)
    inner = (slice(demosaic.MARGIN, -demosaic.MARGIN),) * 2
    truth = SRGB.curve.encode(linear[inner])
    results = demosaic.demosaic(values, pattern), through_libraw(values, pattern, "AHD")[inner]
    return [-10 * np.log10(np.mean((SRGB.curve.encode(np.clip(r, 0, 1)) - truth) ** 2)) for r in results]


def main() -> None:
    photos = [np.array(Image.open(p).convert("RGB")) for p in sorted(SHARED.glob("finished/*.jpg"))[1::2]]
    for name, pattern in (("Bayer", RGGB), ("X-Trans", X_TRANS)):
        for title, blur, noise in (("sharp", 0, 0), ("lens blur", 0.7, 0), ("blur and noise", 0.7, 0.04)):
            ours, theirs = np.array([scores(photo, pattern, blur, noise) for photo in photos]).T
            wins = f"ours is better on {sum(ours > theirs)} of {len(ours)}"
            print(f"{name}, {title}: ours {ours.mean():.1f} dB, LibRaw {theirs.mean():.1f} dB; {wins}")


if __name__ == "__main__":
    main()
