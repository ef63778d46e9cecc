"""Whole commands, timed beside their peers. A peer that is not installed is left out and named.

Debian: apt-get install libraw-bin rawtherapee darktable gimp
"""

import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import inputs
from benchmarks.left_out import estimate_of
from truewhite.batch.workers.machine import core_count
from truewhite.estimation.options import Finding
from truewhite.formats.reading import opened, read_photo

COUNT = 8
ROOT = Path(__file__).parents[1]
PYTHON = shlex.quote(sys.executable)
TRUEWHITE = shlex.quote(str(Path(sys.executable).with_name("truewhite")))
CORES = core_count()
PROGRAMS = ("dcraw_emu", "rawtherapee-cli", "darktable-cli", "gimp-console")

CORRECT = f"{TRUEWHITE} correct in -o out"
API = f"{PYTHON} -c \"import truewhite; assert truewhite.correct('in', 'out')[0].status == 'corrected'\""
DCRAW, COLLECT = "dcraw_emu -a -6 -T", "mv in/*.tiff out"
RAW_PEERS = {
    "dcraw_emu over the folder": f"{DCRAW} in/* && {COLLECT}",
    "dcraw_emu, one per core": f"ls in/* | OMP_NUM_THREADS=1 xargs -P {CORES} -n 1 {DCRAW} && {COLLECT}",
}
EDITORS = {
    "rawtherapee-cli": "rawtherapee-cli -q -Y -o out -p ../auto.pp3 -t -b16 -c in",
    "darktable-cli": "darktable-cli in 'out/$(FILE_NAME)' --out-ext tif --core --disable-opencl"
    " --conf plugins/imageio/format/tiff/bpp=16 --conf plugins/imageio/format/tiff/compress=0",
}


def unpacking_of(count: int) -> str:
    script = shlex.quote("import rawpy, sys\nfor name in sys.argv[1:]: rawpy.imread(name).unpack()")
    return f"ls in/* | xargs -P {CORES} -n {-(-count // CORES)} {PYTHON} -c {script}"


def gimp(suffix: str) -> str:
    script = f"""(for-each (lambda (name)
        (let* ((image (car (gimp-file-load 1 name name))) (layer (car (gimp-image-get-active-layer image)))
               (out (string-append "out" (substring name 2))))
          (gimp-drawable-levels-stretch layer)
          (gimp-file-save 1 image layer out out) (gimp-image-delete image)))
        (cadr (file-glob "in/*{suffix}" 1)))"""
    return f"gimp-console -n -i -d -f -b {shlex.quote(script)} -b '(gimp-quit 0)'"


def seconds(command: str, folder: Path, runs: int) -> float:
    """The median. A command that writes must leave one output for each input."""
    times = []
    for _ in range(runs):
        shutil.rmtree(folder / "out", ignore_errors=True)
        (folder / "out").mkdir()
        os.sync()
        started = time.perf_counter()
        home = {"HOME": str(folder.parent)}
        subprocess.run(
            command, shell=True, cwd=folder, check=True, capture_output=True, env=os.environ | home
        )
        times.append(time.perf_counter() - started)
        if "out" in command and len(list(folder.glob("out/*"))) != len(list(folder.glob("in/*"))):
            raise RuntimeError(f"outputs are missing after: {command}")
    shutil.rmtree(folder / "out")
    return statistics.median(times)


def compare(title: str, photo: Path, count: int, ours: str, peers: dict[str, str], runs: int = 3) -> None:
    with tempfile.TemporaryDirectory(dir=photo.parent) as name:
        folder = inputs.folder_of(photo, count, Path(name) / "in").parent
        own = seconds(ours, folder, runs)
        print(f"{title}\n  {'truewhite':<36}{own:7.2f} s", flush=True)
        for peer, command in peers.items():
            if any(program in command and not shutil.which(program) for program in PROGRAMS):
                print(f"  {peer:<36}not installed")
                continue
            theirs = seconds(command, folder, runs if peer not in EDITORS else 1)
            print(f"  {peer:<36}{theirs:7.2f} s {theirs / own:6.1f}x", flush=True)


def after_decoding(photo: Path) -> float:
    """Seconds on one core from a decoded picture to its estimate."""
    with opened(photo) as source:
        decoded = read_photo(source)
        # A copy, as the original would remember where it clips.
        times = timeit.repeat(lambda: estimate_of(replace(decoded), Finding()), number=1, repeat=31)
    return statistics.median(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / "auto.pp3").write_text("[White Balance]\nEnabled=true\nSetting=autold\n")
        dng, tif, jpeg = inputs.write_dng(work / "a.dng"), inputs.write_tiff(work / "a.tif"), work / "a.jpg"
        Image.fromarray((inputs.rendered() >> 8).astype(np.uint8)).save(jpeg, quality=92)
        small = Path(shutil.copy(ROOT / "sample_images/astronaut_tungsten.dng", work))
        estimate = f"{TRUEWHITE} estimate in"
        script = shlex.quote(str(ROOT / "benchmarks/plain_numpy.py"))
        numpy_script = f"for f in in/*; do {PYTHON} {script} $f out/${{f#in/}}; done"
        tiff_peers = {"GIMP Auto White Balance": gimp(".tif"), "plain NumPy": numpy_script}

        print(f"{CORES} cores; the ratio is the peer's time over ours")
        for photo in (small, dng, tif):
            print(f"estimate after decoding, {photo.name}: {1000 * after_decoding(photo):.1f} ms")
        compare(
            f"estimate, {COUNT} DNGs of 24 MP",
            dng,
            COUNT,
            estimate,
            {"LibRaw unpacking, all cores": unpacking_of(COUNT)},
        )
        compare(
            f"correct, {COUNT} DNGs of 24 MP",
            dng,
            COUNT,
            CORRECT,
            {"truewhite.correct": API} | RAW_PEERS | EDITORS,
        )
        shoot = {option: f"{CORRECT} {option}" for option in ("--series auto", "--report r.html")}
        compare(f"correct, {COUNT} DNGs of 24 MP, as a shoot", dng, COUNT, CORRECT, shoot, runs=1)
        compare("correct, one TIFF of 24 MP", tif, 1, CORRECT, tiff_peers)
        compare("correct, 4 TIFFs of 24 MP", tif, 4, CORRECT, tiff_peers)
        compare("correct, 4 JPEGs of 24 MP", jpeg, 4, CORRECT, {"GIMP Auto White Balance": gimp(".jpg")})
        for real in filter(
            Path.exists, (inputs.SHARED / "raw" / n for n in ("canon_30d.cr2", "remosaiced_xtrans.dng"))
        ):
            copy = Path(shutil.copyfile(real, work / real.name))
            compare(
                f"estimate, {COUNT} of {real.name}",
                copy,
                COUNT,
                estimate,
                {"LibRaw unpacking, all cores": unpacking_of(COUNT)},
            )
            compare(f"correct, {COUNT} of {real.name}", copy, COUNT, CORRECT, RAW_PEERS)


if __name__ == "__main__":
    main()
