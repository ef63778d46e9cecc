"""Our Bayer demosaicing beside LibRaw's AHD, on the half of ../shared/data/finished it was not tuned on."""

import cv2
import numpy as np
from PIL import Image

from benchmarks.inputs import SHARED
from scripts.simulate import RGGB, mosaic
from truewhite.balance import demosaic
from truewhite.color import Array
from truewhite.color.spaces import SRGB


def scores(photo: Array, blur: float, noise: float) -> list[float]:
    """PSNR in dB of ours and of AHD, on sRGB values."""
    linear = SRGB.curve.decode(
        photo[: len(photo) // 2 * 2, : photo.shape[1] // 2 * 2].astype(np.float32) / 255
    )
    linear = cv2.GaussianBlur(linear, (0, 0), blur) if blur else linear
    values = mosaic(linear)
    values += (
        noise * np.sqrt(values + 0.005) * np.random.default_rng(0).standard_normal(values.shape, np.float32)
    )
    values = np.minimum(values, 1)
    margin = demosaic.LIBRAW_MARGIN
    extra = margin - demosaic.BAYER_MARGIN
    truth = SRGB.curve.encode(linear[margin:-margin, margin:-margin])
    results = demosaic.bayer(values, RGGB)[extra:-extra, extra:-extra], demosaic.libraw(values, RGGB)
    return [-10 * np.log10(np.mean((SRGB.curve.encode(np.clip(r, 0, 1)) - truth) ** 2)) for r in results]


def main() -> None:
    photos = [np.array(Image.open(p).convert("RGB")) for p in sorted(SHARED.glob("finished/*.jpg"))[1::2]]
    for title, blur, noise in (("sharp", 0, 0), ("lens blur", 0.7, 0), ("lens blur and noise", 0.7, 0.04)):
        ours, ahd = np.array([scores(photo, blur, noise) for photo in photos]).T
        print(
            f"{title}: ours {ours.mean():.1f} dB, AHD {ahd.mean():.1f} dB; ours is better on {sum(ours > ahd)} of {len(ours)}"
        )


if __name__ == "__main__":
    main()
