"""Coverage-guided fuzzing of our parsers: python -m benchmarks.fuzz SECONDS-EACH [NAME...]. Needs atheris.

A finding is any other exception than TruewhiteError, a warning, 20 s on one input, or 3 GB of memory.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["truewhite", "truewhite_hosts"]):
    from tests import formats
    from truewhite.batch.copies import write_copy
    from truewhite.batch.jobs import Job
    from truewhite.errors import TruewhiteError
    from truewhite.estimation.options import Finding
    from truewhite.formats import conversion, developed, jpeg, jpeg_xl, png, tiff, webp  # noqa: F401
    from truewhite.formats.heif import av1, hevc, photo  # noqa: F401
    from truewhite.formats.metadata import camera
    from truewhite.formats.raw import dng  # noqa: F401
    from truewhite.formats.reading import opened
    from truewhite.storage.record import read_record


def _correct(path: Path) -> None:
    read_record(path.read_bytes())
    with opened(path) as source:
        camera.read_capture(source.data)
        write_copy(source, Job(path, Finding("grey-world")), io.BytesIO())


def _targets(folder: Path) -> dict[Path, Callable[[Path], object]]:
    os.environ["TRUEWHITE_HOME"] = str(folder)
    others = formats.other_files(folder)
    others.pop(folder / "luminance-table.onnx")  # ONNX Runtime parses it
    return {**dict.fromkeys(formats.photos(folder / "photos"), _correct), **others}


def _fuzz(folder: Path, name: str, seconds: str) -> None:
    [(path, read)] = [target for target in _targets(folder).items() if target[0].name == name]
    (folder / "corpus").mkdir()
    shutil.copy(path, folder / "corpus")
    if read is not _correct:
        warnings.simplefilter("error", RuntimeWarning)

    def attempt(data: bytes) -> None:
        path.write_bytes(data)
        with suppress(TruewhiteError):
            read(path)

    limits = [f"-max_total_time={seconds}", "-timeout=20", "-rss_limit_mb=3000", "-seed=1"]
    atheris.Setup(["fuzz", str(folder / "corpus"), f"-artifact_prefix={name}.", *limits], attempt)
    atheris.Fuzz()


def main() -> None:
    seconds, *names = sys.argv[1:]
    if scratch := os.environ.get("FUZZ_IN"):  # libFuzzer ends its process, so each file gets one
        _fuzz(Path(scratch), names[0], seconds)
    with tempfile.TemporaryDirectory() as scratch:
        names = names or [path.name for path in _targets(Path(scratch))]
    findings = 0
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            command = [sys.executable, "-m", "benchmarks.fuzz", seconds, name]
            done = subprocess.run(
                command,
                env=os.environ | {"FUZZ_IN": scratch},
                capture_output=True,
                text=True,
                errors="replace",
            )
        findings += bool(done.returncode)
        print(
            name,
            (done.stdout + done.stderr)[-2500:] if done.returncode else done.stderr.splitlines()[-1],
            flush=True,
        )
    sys.exit(findings > 0)


if __name__ == "__main__":
    main()
