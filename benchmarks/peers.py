"""Other programs' automatic white balance, beside the left-out models on the same DNG files.

Needs rawtherapee-cli, and as its argument a Python that has opencv-contrib-python-headless.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import rawpy
import tifffile

from benchmarks.left_out import TEST_SETS, brief, estimate_of, photos_of, without
from benchmarks.sensors import as_dng
from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D65
from truewhite.formats.raw.libraw import UNTOUCHED
from truewhite.formats.reading import opened, read_photo

_PROFILE = """[White Balance]
{}
[Color Management]
InputProfile=(none)
WorkingProfile=sRGB
OutputProfile=RTv4_sRGB
"""
_OPENCV = """import sys, cv2
balancer = cv2.xphoto.createLearningBasedWB()
balancer.setRangeMaxVal(65535)
balancer.setHistBinNum(256)
for name in sys.argv[1:]:
    cv2.imwrite(name + ".out.tif", balancer.balanceWhite(cv2.imread(name, cv2.IMREAD_UNCHANGED)))
"""


def light_between(before: Array, after: Array) -> Array:
    """Neither program tells its estimate, so it is read from what it did to the pixels."""
    sound = ((before > 0.01) & (before < 0.8) & (after > 0.01) & (after < 0.8)).all(axis=-1)
    return np.asarray(np.median(before[sound] / after[sound], axis=0))


def rawtherapee(files: list[Path], setting: str) -> list[Array]:
    folder = files[0].parent
    for name, lines in (("off", "Enabled=false"), (setting, f"Enabled=true\nSetting={setting}")):
        if not (folder / name).exists():
            (folder / name).mkdir()
            (folder / "auto.pp3").write_text(_PROFILE.format(lines))
            command = [
                "rawtherapee-cli",
                "-q",
                "-o",
                name,
                "-p",
                "auto.pp3",
                "-t",
                "-b16",
                "-c",
                *map(str, files),
            ]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return [
        light_between(
            *(
                SRGB.curve.decode(tifffile.imread(folder / name / f"{file.stem}.tif") / 65535)
                for name in ("off", setting)
            )
        )
        for file in files
    ]


def opencv(files: list[Path], python: str) -> list[Array]:
    pictures = [str(file.with_suffix(".tif")) for file in files]
    for file, picture in zip(files, pictures, strict=True):
        with rawpy.imread(str(file)) as raw:
            tifffile.imwrite(picture, raw.postprocess(**UNTOUCHED), photometric="rgb")
    subprocess.run([python, "-c", _OPENCV, *pictures], check=True)
    return [light_between(*(tifffile.imread(p + end) / 65535 for end in ("", ".out.tif"))) for p in pictures]


def main() -> None:
    for name in TEST_SETS:
        photos = photos_of(name)[:: len(photos_of(name)) // 60]
        with tempfile.TemporaryDirectory() as folder:
            # RawTherapee starts from the as-shot value, so that must be sane but say nothing.
            files = [
                as_dng(
                    photo,
                    Path(folder, f"{n}.dng"),
                    (768, 512),
                    as_shot=photo.sample.info.matrices.matrix() @ D65,
                )
                for n, photo in enumerate(photos)
            ]
            ours = []
            for file in files:
                with opened(file) as source:
                    ours.append(np.array(estimate_of(read_photo(source), without(name)).illuminant))
            found = {"truewhite": ours, "OpenCV LearningBasedWB": opencv(files, sys.argv[1])}
            found |= {f"RawTherapee {mode}": rawtherapee(files, mode) for mode in ("autold", "autitcgreen")}
        for program, lights in found.items():
            angles = angular_error(lights, [photo.light for photo in photos])
            print(f"{name}, {len(photos)} photos: {program}: {brief(angles)}", flush=True)


if __name__ == "__main__":
    main()
