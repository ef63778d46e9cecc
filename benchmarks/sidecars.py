"""Sidecars and the darktable script: `time` beside only unpacking, and `accuracy` in the real editors."""

import sys
import tempfile
import time
from pathlib import Path

from benchmarks import inputs
from benchmarks.speed import TRUEWHITE, seconds, unpacking_of
from tests.editors import NEW, OLD, run_in
from tests.hosts.darktable.driving import started
from tests.hosts.real_raws import EDITORS, errors_in

COUNT = 24


def time_sidecars(photo: Path, count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = inputs.folder_of(photo, count, Path(name) / "in").parent
        unpacking = seconds(unpacking_of(), folder, 3)
        print(f"{count} of {photo.name}: LibRaw only unpacking {unpacking:.2f} s")
        for editor in ("darktable", "rawtherapee", "adobe"):
            if editor != "adobe" or photo.suffix != ".dng":
                own = seconds(f"{TRUEWHITE} sidecar in --for {editor} && rm in/*.[xp][mp][p3]", folder, 3)
                print(f"  {editor:<12}{own:6.2f} s, {own / unpacking:.2f} times that", flush=True)


def time_script(photo: Path, workflow: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        home = inputs.folder_of(photo, COUNT, Path(name) / "in").parent
        inputs.folder_of(photo, COUNT, home / "other")
        start = time.perf_counter()
        run_in(
            OLD if workflow.startswith("4") else NEW,
            home,
            "truewhite",
            "sidecar",
            "other",
            "--for",
            "darktable",
        )
        sidecars = time.perf_counter() - start
        with started(workflow, home) as darktable:
            darktable(
                f"all = {{}} for n = 1, {COUNT} do all[n] = import(('%04d{photo.suffix}'):format(n - 1)) end"
            )
            times = []
            # After any edit, darktable draws anew the thumbnails that are in sight.
            for prepare in ("dt.control.sleep(20000)", "hide_all() dt.control.sleep(10000)"):
                darktable(prepare)
                start = time.perf_counter()
                outcome = darktable("return require('truewhite/lib/balance').run(all, {}, 'careful')")
                times.append(1000 * (time.perf_counter() - start - sidecars) / COUNT)
                assert outcome.startswith(f"{COUNT} balanced")
    print(
        f"darktable {workflow}, {photo.name}: {times[1]:+.0f} ms a photo; with thumbnails {times[0]:+.0f}",
        flush=True,
    )


def main() -> None:
    small, real = (
        Path(__file__).parents[1] / "sample_images/astronaut_tungsten.dng",
        inputs.SHARED / "raw/canon_30d.cr2",
    )
    if "accuracy" not in sys.argv:
        with tempfile.TemporaryDirectory() as name:
            large = inputs.write_dng(Path(name) / "24MP.dng")
            for photo in (large, real, inputs.SHARED / "raw/panasonic_lx7.rw2"):
                time_sidecars(photo, COUNT)
            time_sidecars(small, 1)
            for photo in (small, real):
                for workflow in ("4.2 legacy", "5.0 modern"):
                    time_script(photo, workflow)
    if "time" not in sys.argv:
        for editor in EDITORS:
            with tempfile.TemporaryDirectory() as name:
                errors = errors_in(editor, Path(name))
            print(
                f"{editor}: " + ", ".join(f"{file} {error:.2f}" for file, error in errors.items()), flush=True
            )


if __name__ == "__main__":
    main()
