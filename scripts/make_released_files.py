"""Have a release write a file of each of our formats: python -m scripts.make_released_files CHECKOUT

CHECKOUT has the release in its `.venv`, with the `train` extra. The files go to tests/released/VERSION/.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image

from scripts.simulate import camera_light, digitize, mosaic, on_sensor, save_dng
from tests.helpers import ROOT, scene, warm

SAMPLES = ROOT / "sample_data"
SIZE = {"height": 48, "width": 64}

# Between them, these put every option into a record. `auto` gives no light that a record holds, as its
# last digits depend on the processor.
COPIES = {
    "defaults": "photos",
    "taste": "photos --method grey-edge --strength 0.8 --ambience 0.2 --temperature-offset 9 --tint-offset 5",
    "developing": "photos --temperature 4200 --tint 8 --format jpeg --space display-p3 --exposure 0.5",
    "grey": "photos --grey 2,2,12,12 --format png",
    "uncalibrated": "photos --no-calibration",
    "model": "photos/raw.dng --model sensor.onnx",
    "model-of-another-kind": "photos/jpeg.jpg --model sensor.onnx",
    "series": "photos --series lock --method grey-world --ambience 0.3",
    "reference": "photos --reference photos/raw.dng --grey 2,2,12,12",
    "table": "photos --from lights.csv",
}
SIDECARS = {
    "darktable": "--for darktable",
    "darktable-modern": "--for darktable --workflow modern",
    "rawtherapee": "--for rawtherapee",
    "adobe": "--for adobe -o adobe-copies",
}
SPECTRUM_METHODS = "kernel broad-learning partial-least-squares weighted-regression pseudo-inverse pca wiener"
SPECTRA = {  # what each model is fitted to, and the photo that it is tried on
    **{method: (f"prints.csv --method {method}", "tiff.tif") for method in SPECTRUM_METHODS.split()},
    "sensitivities": ("prints.csv --sensitivities camera.csv --light D50", "raw.dng"),
    "raw-chart": ("--chart chart.dng", "raw.dng"),
    "rendered-chart": ("--chart chart.png", "png.png"),
}
PROFILES = {"printer": "printer.csv", "camera": "chart.dng"}  # tables, and a matrix
CONVERSIONS = {  # these read the tables that `profile check` does not
    "perceptual": "profiles/printer.icc small.png --to-device --intent perceptual",
    "relative": "profiles/printer.icc small.png --to-device --intent relative",
    "camera": "profiles/camera.icc photos/raw.dng --temperature 4000",
}
EDITORS = {"2.10": "gimp", "3.0": "gimp", "darktable": "darktable", "darktable-with-scripts": "darktable"}
TRAINING = "train labelled/lights.csv -o table.onnx --method luminance-table --from-scratch --steps 300"

# A run is saved every 30 seconds. With this clock, it is saved and reported after each step.
FAST_CLOCK = """
import itertools, runpy, time
time.monotonic = itertools.count(step=60.0).__next__
runpy.run_module("truewhite_hosts", run_name="__main__")
"""


class Release:
    """Runs a release in the current folder, out of reach of the user's settings and editors."""

    def __init__(self, python: Path) -> None:
        self.python = python
        self.environment = {"HOME": os.fspath(python.parents[2]), "PATH": "", "TRUEWHITE_HOME": "home"}
        self.answers: dict[str, dict[str, Any]] = defaultdict(dict)

    def run(self, command: str) -> str:
        print(command, flush=True)
        arguments = [os.fspath(self.python), "-m", "truewhite_hosts", *shlex.split(command)]
        return subprocess.check_output(arguments, env=self.environment, encoding="utf-8")

    def ask(self, topic: str, name: str, command: str) -> None:
        """Keep the JSON that a command prints, for the tests to compare with today's."""
        rows = [json.loads(line) for line in self.run(f"{command} --json").splitlines()]
        self.answers[topic][name] = {"command": command, "rows": rows}

    def kill_at(self, step: int, command: str) -> None:
        arguments = [os.fspath(self.python), "-c", FAST_CLOCK, *shlex.split(command)]
        with subprocess.Popen(arguments, env=self.environment, stderr=subprocess.PIPE) as training:
            assert training.stderr is not None
            next(line for line in training.stderr if line.startswith(b"step %d " % step))
            training.kill()


def make_inputs() -> None:
    for folder in ("photos", "labelled"):
        Path(folder).mkdir()
    rows = ["name,r,g,b"]
    for seed, kelvin in enumerate((3200, 4000, 6000)):
        light = camera_light(kelvin)
        save_dng(Path(f"labelled/{kelvin}.dng"), digitize(mosaic(on_sensor(scene(**SIZE, seed=seed), light))))
        rows.append(f"{kelvin}.dng,{','.join(f'{value:.4f}' for value in light)}")
    Path("labelled/lights.csv").write_text("\n".join(rows) + "\n")
    shutil.copy("labelled/4000.dng", "photos/raw.dng")
    tifffile.imwrite("photos/tiff.tif", warm(np.uint16, **SIZE), photometric="rgb")
    for name in ("jpeg.jpg", "png.png"):
        Image.fromarray(warm(**SIZE)).save(f"photos/{name}")
    Image.fromarray(warm(**SIZE)[8::8, 8::8]).save("small.png")
    for name in ("camera.csv", "chart.dng", "printer.csv", "printer-check.csv"):
        shutil.copy(SAMPLES / name, name)
    Path("prints.csv").write_text("".join((SAMPLES / "prints.csv").read_text().splitlines(True)[:31]))


def make_models(release: Release) -> None:
    release.run("train labelled/lights.csv -o sensor.onnx --steps 5")
    release.kill_at(280, TRAINING)
    Path("unfinished").mkdir()
    shutil.copy("table.onnx.checkpoint", "unfinished")
    release.run(TRAINING)
    Path("unfinished/command").write_text(TRAINING)
    for name, method in (("sensor", "auto"), ("table", "luminance-table")):
        command = f"estimate labelled --method {method} --model {name}.onnx --no-calibration"
        release.ask("numbers", f"model-{name}", command)


def make_copies(release: Release) -> None:
    release.run("calibrate labelled/lights.csv")
    release.ask("numbers", "cameras", "estimate labelled")
    Path("lights.csv").write_text(release.run("estimate photos --method grey-edge --csv"))
    release.ask("numbers", "table-of-lights", "estimate photos --from lights.csv")
    for name, arguments in COPIES.items():
        release.run(command := f"correct {arguments} -o copies/{name}")
        release.ask("copies", name, command)
    release.run("lab photos/tiff.tif -o copies/lab.tif")
    release.ask("numbers", "pictures", "estimate copies --method grey-world")
    release.run("estimate photos --report report.html")


def make_sidecars(release: Release) -> None:
    for name, options in SIDECARS.items():
        shutil.copytree("photos", name, ignore=shutil.ignore_patterns("*.png", "*.tif"))
        if name == "adobe":  # its programs go by the suffix: only a maker's RAW file gets a sidecar
            Path("adobe/jpeg.jpg").unlink()
            shutil.copy("adobe/raw.dng", "adobe/maker.nef")
        release.run(command := f"sidecar {name} {options} --temperature 4200 --tint 8")
        release.ask("sidecars", name, command)
    for workflow in ("any", "modern"):
        release.run(f"style photos/raw.dng -o {workflow}.dtstyle --workflow {workflow} --temperature 4200")


def make_installations(release: Release) -> None:
    for name, editor in EDITORS.items():
        (folder := Path("editors", name)).mkdir(parents=True)
        if name.endswith("with-scripts"):
            (folder / "lua").mkdir()
            (folder / "lua/mine.lua").write_text("return {}\n")
            (folder / "luarc").write_text('require "mine"\n')
        release.run(f"install {editor} --folder {folder}")


def make_spectra(release: Release) -> None:
    release.run("correct chart.dng -o chart.png --method chart")
    for name, (fitted_to, photo) in SPECTRA.items():
        release.run(f"spectrum fit {fitted_to} -o spectra/{name}.json")
        light = "--temperature 4000" if name == "sensitivities" else ""
        command = f"spectrum plot photos/{photo} --model spectra/{name}.json --point 28,20 --light A {light}"
        release.ask("numbers", f"spectra-{name}", command)
    for name in ("cube.tif", "cube.hdr"):
        release.run(f"spectrum recover small.png -o spectra/{name} --model spectra/kernel.json")
    points = " ".join(f"--point {x},{y}" for x in range(20, 64, 8) for y in range(4, 48, 8))
    release.run(f"spectrum plot photos/tiff.tif {points} --csv spectra/curves.csv")
    release.ask("numbers", "curves", "spectrum fit spectra/curves.csv --method pca -o fitted.json")
    Path("fitted.json").unlink()


def make_profiles(release: Release) -> None:
    for name, measurements in PROFILES.items():
        release.run(f"profile fit {measurements} -o profiles/{name}.icc")
        release.ask("numbers", f"profile-{name}", f"profile check profiles/{name}.icc printer-check.csv")
    for name, arguments in CONVERSIONS.items():
        command, output = f"profile apply {arguments}", f"converted/{name}.tif"
        release.run(f"{command} -o {output}")
        release.answers["conversions"][name] = {"command": command, "output": output}


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main(checkout: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        # An installation names its Python, so the release is started through a link with no private path.
        (link := Path(scratch, "venv")).symlink_to(checkout.resolve() / ".venv")
        (work := Path(scratch, "files")).mkdir()
        os.chdir(work)
        release = Release(link / "bin/python")
        folder = ROOT / "tests/released" / release.run("--version").split()[-1]
        folder.mkdir()  # a release's files are never made again
        make_inputs()
        for make in (
            make_models,
            make_copies,
            make_sidecars,
            make_installations,
            make_spectra,
            make_profiles,
        ):
            make(release)
        for name in ("chart.dng", "chart.png"):  # large, and no test reads them
            Path(name).unlink()
        with tarfile.open(folder / "files.tar.xz", "w:xz") as archive:
            archive.add(".", filter=without_owner)
        (folder / "answers.json").write_text(json.dumps(release.answers, indent=1) + "\n")
        os.chdir(ROOT)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
