"""The peer for TIFF to TIFF: the same maths as a plain NumPy script. Usage: plain_numpy.py IN OUT"""

import sys

import numpy as np
import tifffile

# From linear sRGB to Bradford's cone responses.
CONES = np.array([[0.4227, 0.4913, 0.0274], [0.0557, 0.9615, 0.0232], [0.0214, 0.0876, 0.9805]])


def main(source: str, target: str) -> None:
    encoded = tifffile.imread(source).astype(np.float32) / 65535
    linear = np.where(encoded > 0.04045, ((encoded + 0.055) / 1.055) ** 2.4, encoded / 12.92)
    small = linear[::64, ::64]
    light = np.mean(np.abs(np.diff(small, 2, axis=0)) ** 3, axis=(0, 1)) ** (1 / 3)
    gains = CONES.sum(axis=1) / (CONES @ (light / (light @ (0.2126, 0.7152, 0.0722))))
    matrix = np.linalg.solve(CONES, gains[:, None] * CONES).astype(np.float32)
    balanced = np.clip(linear.reshape(-1, 3) @ matrix.T, 0, 1).reshape(linear.shape)
    encoded = np.where(balanced > 0.0031308, 1.055 * balanced ** (1 / 2.4) - 0.055, 12.92 * balanced)
    tifffile.imwrite(target, np.rint(encoded * 65535).astype(np.uint16), photometric="rgb")


if __name__ == "__main__":
    main(*sys.argv[1:])
