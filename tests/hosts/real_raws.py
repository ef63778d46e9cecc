"""How far from grey the real editors leave a surface of a real RAW file, when we are told that it is grey."""

import shutil

import numpy as np

from tests.editors import NEW, OLD, run_in
from tests.helpers import SHARED
from tests.hosts.rendering import by_darktable, by_rawtherapee
from truewhite.color.difference import angular_error
from truewhite.color.spaces import SRGB
from truewhite.color.temperature import xy_to_temperature
from truewhite.estimation.sampling import overview
from truewhite.formats.orientation import is_sideways
from truewhite.formats.reading import opened, read_photo

FILES = (
    "canon_30d.cr2 canon_g2_0304.crw canon_eos_6d.dng colorchart.dng nikon_d2h.nef panasonic_lx7.rw2".split()
)
EDITORS = {
    "darktable 4.2": ("4.2 legacy", "darktable"),
    "darktable 5.0": ("5.0 modern", "darktable"),
    "darktable 5.0, --workflow modern": ("5.0 modern", "darktable", "--workflow", "modern"),
    "RawTherapee 5.9": (OLD, "rawtherapee"),
    "RawTherapee 5.11": (NEW, "rawtherapee"),
}
_SIDE = 0.02  # of the picture


def flat_place(path):
    """The middle of an even area whose colour a light could have, in shares; and the picture's size."""
    with opened(path) as source:
        raw = read_photo(source)
        small = overview(raw, 100, block=8)
    rgb = np.where(small.usable[..., None], small.rgb, np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(np.log(np.maximum(rgb, 1e-6)), (5, 5), (0, 1))
    roughness = (windows - windows[:, :, 1:2]).std(axis=(-1, -2)).sum(axis=-1)
    is_lit = (windows[:, :, 1].min(axis=(-1, -2)) > np.log(0.02)) & (
        windows.max(axis=(-1, -2, -3)) < np.log(0.4)
    )
    for place in np.argsort(np.where(is_lit, roughness, np.inf), axis=None):
        row, column = np.add(np.unravel_index(place, roughness.shape), 2)
        kelvin, tint = xy_to_temperature(small.info.matrices.chromaticity(rgb[row, column]))
        if 2500 < kelvin < 12000 and abs(tint) < 50:
            size = (len(raw.columns), len(raw.rows))[:: -1 if is_sideways(raw.orientation) else 1]
            return (np.array([column, row]) + 0.5) / rgb.shape[1::-1], np.array(size)
    raise AssertionError(f"{path} has no such place")


def errors_in(editor, home, files=FILES):
    """Degrees in linear sRGB, for each file that the editor opens."""
    host, name, *options = EDITORS[editor]
    (home / "in").mkdir()
    (home / ".config/RawTherapee").mkdir(parents=True)
    # A lens correction would move the surface.
    (home / ".config/RawTherapee/options").write_text("[Profiles]\nRawDefault=Neutral\n")
    places = {}
    for file in files:
        middle, size = flat_place(shutil.copyfile(SHARED / "raw" / file, home / "in" / file))
        places[file] = middle
        grey = ",".join(str(round(value)) for value in (*(middle - _SIDE / 2) * size, *_SIDE * size))
        run_in(
            host if name == "rawtherapee" else NEW,
            home,
            "truewhite",
            "sidecar",
            f"in/{file}",
            "--for",
            name,
            "--grey",
            grey,
            *options,
        )
    # Their tone curves would exaggerate a tint.
    flat = ["--conf", "plugins/darkroom/workflow=none"]
    outputs = (
        by_darktable(home, host, "--width", 900, "--height", 900, core=flat)
        if name == "darktable"
        else by_rawtherapee(home, host)
    )
    errors = {}
    for file, middle in places.items():
        if path := outputs.get(file) or outputs.get(file.rpartition(".")[0]):
            with opened(path) as source:
                picture = read_photo(source)
                (left, top), (right, bottom) = (
                    (middle + side * _SIDE / 2) * picture.shape[::-1] for side in (-1, 1)
                )
                patch = picture.normalised(
                    picture.pixels[round(top) : round(bottom), round(left) : round(right)]
                )[0]
            linear = (
                SRGB.from_xyz() @ picture.encoding.to_xyz @ picture.encoding.decode(patch).mean(axis=(0, 1))
            )
            errors[file] = float(angular_error(linear, np.ones(3)))
    return errors
