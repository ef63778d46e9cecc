"""Simulated devices, and tables of their patches."""

import numpy as np

from truewhite.color.grid import nodes_of
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D50, lab_to_xyz, xyz_to_lab

RANDOM = np.random.default_rng(1).random((400, 3))


def display(rgb):
    return xyz_to_lab(SRGB.curve.decode(rgb) @ SRGB.to_xyz(D50).T)


def printer(rgb):
    """Three impure dyes with dot gain, on bluish paper."""
    densities = (1 - rgb) ** 1.2 @ np.array([[1.3, 0.35, 0.15], [0.15, 1.2, 0.45], [0.02, 0.1, 1.2]])
    return xyz_to_lab((0.01 + np.array([0.86, 0.87, 0.9]) * 10**-densities) @ SRGB.to_xyz(D50).T)


def scanner_values(lab_of, rgb):
    """What a linear scanner, which is not quite colorimetric, reads of these patches."""
    linear = lab_to_xyz(lab_of(rgb)) @ SRGB.from_xyz(D50).T
    return 0.004 + 0.8 * np.abs(linear @ (0.7 * np.eye(3) + 0.1)) ** [1, 1.05, 0.95]


def table(path, rgb, lab, header="patch,R,G,B,L,a,b"):
    rows = [
        f"P{n}," + ",".join(f"{value:.4f}" for value in row)
        for n, row in enumerate(np.hstack([255 * rgb, lab]))
    ]
    path.write_text("\n".join([header, *rows]))
    return path


def grid_table(path, lab_of, levels=4):
    return table(path, nodes_of(levels), lab_of(nodes_of(levels)))
