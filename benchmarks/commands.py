"""Every command on a small and a large input: python -m benchmarks.commands [WORD...]

With words, only the commands that hold one.
Debian's libraw-bin, liblcms2-utils and argyll have the peers.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from benchmarks import inputs
from benchmarks.speed import PYTHON, ROOT, TRUEWHITE
from scripts.simulate import X_TRANS, camera_light, chart_picture, digitize, dyed, mosaic, on_sensor, save_dng
from truewhite.color.spaces import ADOBE_RGB, SRGB
from truewhite.color.spectra import BANDS, reflectance_to_xyz
from truewhite.formats.icc import write_profile
from truewhite.spectra.fitting import COLORCHECKER
from truewhite.spectra.model import daylight
from truewhite.storage.tables.curves import read_surfaces

_UNPACK = f"{PYTHON} -c 'import rawpy; rawpy.imread(\"{{0}}.dng\").unpack()'"
_VIPS = f"{PYTHON} {ROOT}/benchmarks/vips_matrix.py out"
_DCRAW = "dcraw_emu -a -6 -T -Z out/a.tif"


class Case(NamedTuple):
    words: str  # {0} is `small` or `large`
    peer: str = ""


CASES = [
    Case("estimate {0}.dng", _UNPACK),
    Case("estimate {0}.dng --method shufflenet", _UNPACK),
    Case("estimate {0}.dng --method luminance-table", _UNPACK),
    Case("estimate {0}.dng --method luminance-net", _UNPACK),
    Case("estimate {0}.dng --method shufflenet --explain out/a.png"),
    Case("correct {0}.dng -o out", _DCRAW + " {0}.dng"),
    Case("correct {0}-xtrans.dng -o out", _DCRAW + " {0}-xtrans.dng"),
    Case("correct {0}.dng -o out --format png"),
    Case("correct {0}.dng -o out --look camera"),
    *(Case(f"correct {{0}}.{kind} -o out", f"{_VIPS} {{0}}.{kind}") for kind in ("tif", "jpg", "png")),
    *(
        Case(f"correct {{0}}.{kind} -o out {options}")
        for options in ("--grey 0,0,200,200 --grey 300,200,200,200", "--faded")
        for kind in ("dng", "tif", "jpg")
    ),
    Case("sidecar {0}.dng --for adobe -o out", _UNPACK),
    Case("style {0}.dng -o out/a.dtstyle", _UNPACK),
    Case("lab {0}.tif -o out/a.tif", "tificc -w16 -o '*Lab' {0}.tif out/a.tif"),
    Case("profile apply adobe.icc {0}.tif -o out/a.tif", "tificc -w16 -i adobe.icc {0}.tif out/a.tif"),
    Case("compare {0}.dng {0}.dng"),
    Case("compare {0}-chart.dng {0}-chart.dng --method chart"),
    Case("profile fit {0}-patches.csv -o out/a.icc"),
    Case("profile check adobe.icc {0}-patches.csv"),
    Case(
        "spectrum recover {0}.tif -o out/a.tif",
        "head -c $(($(stat -c %s {0}.tif) * 124 / 6)) /dev/zero >out/a",
    ),
    Case("spectrum recover {0}.dng -o out/a.tif"),
    Case("spectrum relight {0}.tif --to A -o out/a.tif"),
    Case("spectrum relight {0}.dng --to A -o out/a.tif"),
    Case("spectrum plot {0}.dng --point 9,9 -o out/a.png"),
    Case("spectrum fit {0}-spectra.csv -o out/a.json"),
    Case("evaluate {0}-set/lights.csv"),
    Case("calibrate {0}-set/lights.csv"),
    Case("install darktable --folder out"),
]


def _write_inputs() -> None:
    Path("adobe.icc").write_bytes(write_profile(ADOBE_RGB))
    shutil.copy(ROOT / "sample_images/astronaut_tungsten.dng", "small.dng")
    inputs.write_dng(Path("large.dng"))
    inputs.write_dng(Path("large-xtrans.dng"), pattern=X_TRANS)
    deep, rng = inputs.rendered(), np.random.default_rng(0)
    chart = chart_picture(read_surfaces(COLORCHECKER).spectra @ (SRGB.from_xyz() @ daylight()).T).astype(
        np.float32
    )
    chart = on_sensor(0.5 * chart, camera_light(2900))
    save_dng(Path("small-xtrans.dng"), digitize(mosaic(chart, X_TRANS)), X_TRANS)
    for size, step, count, photos in (("small", 8, 64, 3), ("large", 1, 2000, 12)):
        pixels = np.ascontiguousarray(deep[::step, ::step])
        cv2.imwrite(f"{size}.tif", pixels[..., ::-1], [cv2.IMWRITE_TIFF_COMPRESSION, 1])
        Image.fromarray((pixels >> 8).astype(np.uint8)).save(f"{size}.jpg", quality=92)
        Image.fromarray((pixels >> 8).astype(np.uint8)).save(f"{size}.png", compress_level=1)
        save_dng(Path(f"{size}-chart.dng"), digitize(mosaic(cv2.resize(chart, pixels.shape[1::-1]))))
        rgb = rng.random((count, 3))
        spectra = dyed(2 * (1 - rgb[:, ::-1]))
        patches = np.c_[rgb, reflectance_to_xyz(BANDS, spectra)]
        np.savetxt(f"{size}-patches.csv", patches, "%.4f", ",", header="R,G,B,X,Y,Z", comments="")
        np.savetxt(f"{size}-spectra.csv", np.vstack([BANDS, spectra]), "%.4f", ",")
        folder = inputs.folder_of(Path(f"{size}.dng"), photos, Path(f"{size}-set"))
        light = ",".join(map(str, camera_light(3000)))
        (folder / "lights.csv").write_text(
            "name,r,g,b\n" + "".join(f"{n:04},{light}\n" for n in range(photos))
        )


def _cost(command: str, runs: int) -> str:
    """The median time, and the largest process's peak memory."""
    times, environment = [], os.environ | {"TRUEWHITE_HOME": "out"}
    for _ in range(runs):
        shutil.rmtree("out", ignore_errors=True)
        Path("out").mkdir()
        os.sync()
        started = time.perf_counter()
        timed = ["/usr/bin/time", "-f", "%M", "-o", "peak", "sh", "-c", command]
        subprocess.run(timed, check=True, capture_output=True, env=environment)
        times.append(time.perf_counter() - started)
        if times[-1] > 4:
            break
    return f"{statistics.median(times):.2f} s, {int(Path('peak').read_text()) / 1000:.0f} MB"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        _write_inputs()
        print("| Command | Small | Peer | Large | Peer |")
        for case in CASES:
            if any(word in case.words for word in sys.argv[1:] or [""]):
                cells = [
                    _cost(command.format(size), runs) if command else ""
                    for size, runs in (("small", 5), ("large", 3))
                    for command in (f"{TRUEWHITE} {case.words}", case.peer)
                ]
                print(f"| `{case.words.format('A')}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
