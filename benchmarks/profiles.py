"""Profiles of real devices from few patches, beside Argyll's; and the time to convert a picture.

Debian: apt-get install argyll liblcms2-utils
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import inputs
from benchmarks.speed import TRUEWHITE, seconds
from truewhite.color import Array
from truewhite.color.difference import delta_e2000
from truewhite.color.xyz import lab_to_xyz
from truewhite.profiles.device import Device
from truewhite.profiles.folds import far_apart
from truewhite.profiles.patches import Patches, read_patches

DEVICES = {  # and Argyll's kinds of profile for each
    "printer": ("printer_rgb_2871_spectral.txt", "l"),
    "scanner": ("scanner_epson_v850_2871_flare_corrected.txt", "lxsg"),
    "display": ("display_dell_up2516d.ti3", "lxsg"),
    "film": ("filmscan_ektar100_it8.csv", "lxsg"),
}


def write_ti3(path: Path, patches: Patches, chosen: Array) -> None:
    rows = 100 * np.hstack([patches.rgb, lab_to_xyz(patches.lab)])[chosen]
    order = {"input": "XYZ_RGB", "display": "RGB_XYZ", "output": "iRGB_XYZ"}[patches.device_class]
    path.write_text(
        f'CTI3\nDEVICE_CLASS "{patches.device_class.upper()}"\nCOLOR_REP "{order}"\nNUMBER_OF_FIELDS 7\n'
        "BEGIN_DATA_FORMAT\nSAMPLE_ID RGB_R RGB_G RGB_B XYZ_X XYZ_Y XYZ_Z\nEND_DATA_FORMAT\n"
        f"NUMBER_OF_SETS {len(rows)}\nBEGIN_DATA\n"
        + "".join(
            f"{number} {' '.join(f'{value:.5f}' for value in row)}\n" for number, row in enumerate(rows, 1)
        )
        + "END_DATA\n"
    )


def timed(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run(" ".join(map(str, command)), shell=True, check=True, capture_output=True)
    return time.perf_counter() - start


def by_argyll(profile: Path, rgb: Array) -> Array:
    """Its profiles relate to their white in its own way, so it reads them itself."""
    lines = "".join("{} {} {}\n".format(*row) for row in rgb)
    command = ["xicclu", "-v0", "-ff", "-ia", "-pl", str(profile)]
    return np.loadtxt(
        subprocess.run(command, input=lines, text=True, capture_output=True, check=True).stdout.splitlines()
    )


def accuracy(work: Path) -> None:
    print("Mean CIEDE2000 on the other patches in even places of the file, and seconds to fit")
    for name, (file, kinds) in DEVICES.items():
        patches = read_patches(inputs.SHARED / "devices" / file)
        for count in (32, 64, 216) if len(patches.names) > 1000 else (64,):
            chosen = far_apart(patches.rgb, count, first=int(patches.rgb.sum(axis=1).argmax()))
            # The others were used to choose the method.
            rest = np.setdiff1d(np.arange(1, len(patches.names), 2), chosen)
            rest = rest[~(patches.rgb[rest, None] == patches.rgb[chosen]).all(axis=2).any(axis=1)]
            write_ti3(work / "a.ti3", patches, chosen)
            our_time = timed(TRUEWHITE, "profile fit", work / "a.ti3", "--overwrite -o", work / "ours.icc")
            ours = delta_e2000(
                Device.read(work / "ours.icc").measured(patches.rgb[rest]), patches.lab[rest]
            ).mean()
            theirs = []
            for kind in kinds:
                try:  # on a few patches of film, it can go on for many minutes
                    took = timed(f"timeout 40 colprof -qm -a{kind} -O", work / "a.icc", work / "a")
                except subprocess.CalledProcessError:
                    print(f"  Argyll -a{kind} failed, or took over 40 s")
                    continue
                theirs.append(
                    (
                        delta_e2000(by_argyll(work / "a.icc", patches.rgb[rest]), patches.lab[rest]).mean(),
                        took,
                        kind,
                    )
                )
            best, took, kind = min(theirs)
            print(
                f"{name}, {count}: {ours:.2f} in {our_time:.1f} s; "
                f"Argyll -a{kind} {best:.2f} in {took:.1f} s; {ours / best:.2f}",
                flush=True,
            )


def speed(work: Path) -> None:
    for name in ("printer", "scanner"):
        timed(
            TRUEWHITE, "profile fit", inputs.SHARED / "devices" / DEVICES[name][0], "-o", work / f"{name}.icc"
        )
    (work / "in").mkdir()
    inputs.write_tiff(work / "in/a.tif")
    inputs.write_dng(work / "a.dng")
    jobs = {
        "lab in/a.tif": "tificc -w16 -t1 -o*Lab4",
        "lab a.dng": None,
        "profile apply scanner.icc in/a.tif": "tificc -w16 -t1 -iscanner.icc -n",
        "profile apply printer.icc in/a.tif --to-device": "tificc -w16 -t0 -oprinter.icc",
    }
    for ours, peer in jobs.items():
        line = f"{ours}: {seconds(f'{TRUEWHITE} {ours} -o out/a.tif', work, 3):.2f} s"
        print(
            line + (f"; LittleCMS {seconds(f'{peer} in/a.tif out/a.tif', work, 3):.2f} s" if peer else ""),
            flush=True,
        )


if __name__ == "__main__":
    for part in (accuracy, speed):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))
