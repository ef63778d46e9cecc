"""Whole commands on folders, timed beside their peers: python -m benchmarks.speed [FILES [WORD...]]

With words, only the jobs whose title holds one. A peer that is not installed is left out and named.
Debian: apt-get install libraw-bin rawtherapee darktable gimp
"""

import compileall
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
from typing import NamedTuple

import numpy as np
import tifffile
from PIL import Image

from benchmarks import inputs
from benchmarks.left_out import estimate_of
from scripts.simulate import X_TRANS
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


class Case(NamedTuple):
    title: str
    photo: str
    ours: str
    peers: dict[str, str]
    runs: int = 3


def on_each_core(command: str) -> str:
    """One copy of it for each core, with its share of the files."""
    share = f"$((($(ls in | wc -l) + {CORES - 1}) / {CORES}))"
    return f"ls in/* | VIPS_CONCURRENCY=1 xargs -P {CORES} -n {share} {command}"


def _python(module: str, call: str) -> str:
    return f"{PYTHON} -c " + shlex.quote(f"import {module}, sys\nfor name in sys.argv[1:]: {module}.{call}")


def unpacking_of() -> str:
    return on_each_core(_python("rawpy", "imread(name).unpack()"))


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


def compare(case: Case, work: Path, count: int) -> None:
    """The commands take turns, so that a slow spell of the machine hits them all."""
    commands = {"truewhite": case.ours} | case.peers
    missing = [name for name, c in commands.items() if any(p in c and not shutil.which(p) for p in PROGRAMS)]
    with tempfile.TemporaryDirectory(dir=work) as name:
        folder = inputs.folder_of(work / case.photo, count, Path(name) / "in").parent
        names = [each for each in commands if each not in missing]
        times = np.median(
            [[seconds(commands[n], folder, 1) for n in names] for _ in range(case.runs)], axis=0
        )
    print(case.title, *(f"  {each:<36}not installed" for each in missing), sep="\n")
    for each, taken in zip(names, times, strict=True):
        print(f"  {each:<36}{taken:7.2f} s {taken / times[0]:6.2f}x", flush=True)


def after_decoding(photo: Path) -> float:
    """Seconds on one core from a decoded picture to its estimate."""
    with opened(photo) as source:
        decoded = read_photo(source)
        # A copy, as the original would remember where it clips.
        times = timeit.repeat(lambda: estimate_of(replace(decoded), Finding()), number=1, repeat=31)
    return statistics.median(times)


def _write_inputs(work: Path) -> None:
    (work / "auto.pp3").write_text("[White Balance]\nEnabled=true\nSetting=autold\n")
    inputs.write_dng(work / "a.dng")
    inputs.write_dng(work / "x-trans.dng", pattern=X_TRANS)
    pixels = inputs.photographed()
    tifffile.imwrite(work / "a.tif", pixels, photometric="rgb", rowsperstrip=32)
    Image.fromarray((pixels >> 8).astype(np.uint8)).save(work / "a.jpg", quality=92)
    Image.fromarray((pixels >> 8).astype(np.uint8)).save(work / "444.jpg", quality=92, subsampling=0)
    shutil.copyfile(inputs.SHARED / "raw/canon_30d.cr2", work / "a.cr2")


def _cases() -> list[Case]:
    estimate, script = f"{TRUEWHITE} estimate in", f"{PYTHON} {shlex.quote(str(ROOT / 'benchmarks'))}"
    numpy = {"plain NumPy": f"for f in in/*; do {script}/plain_numpy.py $f out/${{f#in/}}; done"}
    vips = {"libvips, one per core": on_each_core(f"{script}/vips_matrix.py out")}
    decoding = {"Pillow decoding, one per core": on_each_core(_python("PIL.Image", "open(name).load()"))}
    unpacking = {"LibRaw unpacking, all cores": unpacking_of()}
    shoot = {option: f"{CORRECT} {option}" for option in ("--series auto", "--report r.html")}
    variants = {option: f"{CORRECT} {option}" for option in ("--format png", "--look camera")}
    # Without it, `auto` may leave a picture as it is, which is far quicker.
    always = f"{CORRECT} --assume-cast"
    return [
        Case("estimate, DNGs of 24 MP", "a.dng", estimate, unpacking),
        Case("correct, DNGs of 24 MP", "a.dng", CORRECT, {"truewhite.correct": API} | RAW_PEERS | variants),
        Case("beside editors, DNGs of 24 MP", "a.dng", CORRECT, EDITORS | shoot, runs=1),
        Case("correct, X-Trans DNGs of 24 MP", "x-trans.dng", CORRECT, {}),
        Case("estimate, real CR2 files", "a.cr2", estimate, unpacking),
        Case("correct, real CR2 files", "a.cr2", CORRECT, RAW_PEERS | variants),
        Case("correct, TIFFs of 24 MP", "a.tif", always, vips),
        Case("correct, JPEGs of 24 MP", "a.jpg", always, vips),
        Case("correct, 4:4:4 JPEGs of 24 MP", "444.jpg", always, vips),
        Case("estimate, JPEGs of 24 MP", "a.jpg", estimate, decoding),
        Case("beside GIMP, TIFFs of 24 MP", "a.tif", always, {"GIMP": gimp(".tif")} | numpy, runs=1),
        Case("beside GIMP, JPEGs of 24 MP", "a.jpg", always, {"GIMP": gimp(".jpg")}, runs=1),
    ]


def main(count: int, words: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        _write_inputs(work := Path(name))
        for folder in ("core", "plugin"):  # as an installation does
            compileall.compile_dir(ROOT / folder, quiet=2)
        print(f"{CORES} cores, {count} files; the ratio is the peer's time over ours")
        for photo in (ROOT / "sample_images/astronaut_tungsten.dng", work / "a.dng", work / "a.tif"):
            print(f"estimate after decoding, {photo.name}: {1000 * after_decoding(photo):.1f} ms")
        for case in _cases():
            if any(word in case.title for word in words or [""]):
                compare(case, work, count)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else COUNT, sys.argv[2:])
