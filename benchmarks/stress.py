"""Rough treatment, under caps on memory and time: python -m benchmarks.stress [SCENARIO...]. Linux only.

After each, no original may have changed, and every output must be whole.
"""

import hashlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

import truewhite
from benchmarks import inputs
from tests import formats
from tests.helpers import COMMAND, SAMPLES, files_in
from truewhite.storage.record import read_record

CAPPED = ["prlimit", f"--data={4 << 30}", "timeout", "900"]  # for each process
WRITERS = [
    "correct in -o {0}",
    "estimate in --report {0}/r.html",
    "estimate in --method shufflenet --explain {0}",
    "sidecar in --for adobe -o {0}",
    "style in/a.dng -o {0}/a.dtstyle",
    "lab in/a.dng -o {0}/a.tif",
    "compare in/a.dng in/a.dng --heat-map {0}/a.png",
    f"profile fit {formats.DATA}/printer.csv -o {{0}}/a.icc",
    f"spectrum fit {formats.DATA}/prints.csv -o {{0}}/a.json",
    "spectrum recover in/a.dng -o {0}/a.tif",
    "spectrum recover in/a.dng -o {0}/a.hdr",
    "spectrum relight in/a.dng --to A -o {0}/a.png",
    "spectrum plot in/a.dng --point 1,1 --csv {0}/a.csv",
    "install darktable --folder {0}",
    "install gimp --folder {0}",
]


def start(words: str, before: str = "") -> subprocess.Popen[str]:
    command = [*shlex.split(before), *CAPPED, COMMAND, *shlex.split(words)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(process: subprocess.Popen[str], statuses: tuple[int, ...] = (0,)) -> tuple[str, str]:
    output, errors = process.communicate()
    assert process.returncode in statuses and "Traceback" not in errors, (process.args, errors[-1500:])
    return output, errors


def digests(folder: str) -> dict[str, bytes]:
    found = {}
    for name in files_in(Path(folder)):
        with Path(folder, name).open("rb") as file:
            found[name] = hashlib.file_digest(file, "sha1").digest()
    return found


@contextmanager
def originals_kept() -> Iterator[None]:
    before = digests("in")
    yield
    assert digests("in") == before


def check_outputs(rows: str) -> str:
    """Each photo has one row, and there is no file but those that the rows name."""
    results = [json.loads(line) for line in rows.splitlines()]
    assert sorted(row["path"] for row in results) == [f"in/{name}" for name in files_in(Path("in"))]
    assert sorted(row["output"] for row in results if "output" in row) == [
        f"out/{n}" for n in files_in(Path("out"))
    ]
    assert all(read_record(Path(row["output"]).read_bytes()) for row in results if "output" in row)
    stopped = [row["path"] for row in results if "the decoder" in row.get("error", "")]
    return (
        f"{dict(Counter('written' if 'output' in row else 'refused' for row in results))}, crashed: {stopped}"
    )


def mixed() -> str:
    kinds = [path.read_bytes() for path in formats.photos(Path("kinds"))] + [b"", b"text"]
    suffixes = [path.suffix for path in sorted(Path("kinds").iterdir())] + [".nef", ".jpg"]
    for number in range(5000):
        path = Path(f"in/day {number % 37}/{number}{suffixes[number % len(kinds)]}")
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(kinds[number % len(kinds)])
    with originals_kept():
        return check_outputs(finish(start("correct in -o out --json --memory 1"), (1,))[0])


def huge() -> str:
    inputs.write_tiff(Path("in/a.tif"), (5, 2))
    with originals_kept():
        rows = finish(start("correct in -o out --json"))[0]
        assert truewhite.estimate("out/a.tif").method == "auto"
        for command in ("lab in/a.tif", "spectrum relight in/a.tif --to A"):
            finish(start(f"{command} -o other.tif --overwrite"))
        return check_outputs(rows)


def _copies(count: int) -> dict[str, bytes]:
    """Of the samples. Returns what a quiet run makes of them."""
    for number in range(count):
        for path in SAMPLES.glob("*_*"):
            shutil.copy(path, f"in/{number}{path.name}")
    finish(start("correct in -o quiet"))
    return digests("quiet")


def killed() -> str:
    expected, rng, kills = _copies(40), np.random.default_rng(0), 0
    with originals_kept():
        while kills < 25 and len(list(Path().glob("out/[!.]*"))) < len(expected):
            process, done = start("correct in -o out"), len(list(Path().glob("out/*")))
            while len(list(Path().glob("out/*"))) == done and process.poll() is None:
                time.sleep(0.005)
            time.sleep(rng.uniform(0, 0.3))
            with suppress(psutil.NoSuchProcess):
                family = psutil.Process(process.pid).children(recursive=True)
                for victim in family if kills % 2 else family[:1]:  # all, or the main process alone
                    victim.send_signal(signal.SIGKILL)
            finish(process, (0, -9, 137))
            kills += 1
            assert all(expected[name] == digest for name, digest in digests("out").items() if name[0] != ".")
        finish(start("correct in -o out"))
        assert digests("out") == expected
    return f"{kills} kills"


def two_runs() -> str:
    expected = _copies(15)
    with originals_kept():
        summaries = [
            finish(each)[1].splitlines()[-1] for each in [start("correct in -o out") for _ in range(2)]
        ]
        assert digests("out") == expected
    return str(summaries)


def _refusals(set_up: str, as_user: str = "") -> str:
    """Each command that writes, into a folder `out` that will not have it."""
    shutil.copy(SAMPLES / "astronaut_tungsten.dng", "in/a.dng")
    Path("out").mkdir()
    script = shlex.quote(
        f'{set_up}; {as_user} "$@"; status=$?; find out -type f ! -name filler; exit $status'
    )
    with originals_kept():
        for words in WRITERS:
            output, errors = finish(start(words.format("out"), f"unshare -rm sh -c {script} -"), (1, 2))
            assert "\nout/" not in f"\n{output}" and "cannot write out" in errors.replace(
                f"{Path.cwd()}/", ""
            ), errors
    return f"{len(WRITERS)} commands"


def full_disk() -> str:
    return _refusals("mount -t tmpfs -o size=64k tmpfs out; head -c 64k /dev/zero >out/filler")


def read_only_disk() -> str:
    return _refusals("mount -t tmpfs -o ro tmpfs out")


def read_only_folder() -> str:
    return _refusals("chmod a-w out", "setpriv --bounding-set -all --inh-caps -all")


def link_loops() -> str:
    shutil.copy(SAMPLES / "astronaut_tungsten.dng", "in/a.dng")
    links = {
        "up": "..",
        "here": ".",
        "self": "self",
        "b.jpg": "c.jpg",
        "c.jpg": "b.jpg",
        "a.dng.xmp": "a.dng.xmp",
    }
    for name, target in links.items():
        Path("in", name).symlink_to(target)
    with originals_kept():
        for words in WRITERS:
            finish(start(words.format("in/self")), (1, 2))
        finish(start("sidecar in --for darktable"), (1,))
        return finish(start("correct in -o out"), (1,))[1].splitlines()[-1]


def damaged_photos() -> str:
    real = [
        path
        for kind in ("raw", "tiff", "jpeg")
        for path in inputs.SHARED.glob(f"{kind}/*")
        if path.suffix != ".md"
    ]
    rng = np.random.default_rng(1)
    for paths, count in ((formats.photos(Path("kinds")), 200), (real, 8)):
        for path in paths:
            for number in range(count):
                Path(f"in/{number}-{path.name}").write_bytes(formats.damaged(path.read_bytes(), rng))
    with originals_kept():
        return check_outputs(finish(start("correct in -o out --json --memory 3"), (1,))[0])


SCENARIOS: list[Callable[[], str]] = [
    *(mixed, huge, killed, two_runs),
    *(full_disk, read_only_disk, read_only_folder, link_loops, damaged_photos),
]


def main() -> None:
    for scenario in SCENARIOS:
        if scenario.__name__ in (sys.argv[1:] or [scenario.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                os.chdir(scratch)
                Path("work/in").mkdir(parents=True)
                os.chdir("work")
                started = time.monotonic()
                print(f"{scenario.__name__}: {scenario()}, {time.monotonic() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
