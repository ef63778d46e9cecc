"""A running GIMP with the plug-in installed, which evaluates Python for us."""

import json
import time
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent

from tests.editors import NEW, OLD, ON_A_SCREEN, run_in, running_in

_VERSIONS = {OLD: "2.10", NEW: "3.0"}


class Gimp:
    def __init__(self, release, home):
        self.release, self.home, self.process = release, home, None
        self.folder = home / ".config/GIMP" / _VERSIONS[release]

    def __call__(self, code):
        """Run code with the names of remote.py in the home folder, and return its `result`."""
        (self.home / "asking").write_text(dedent(code))
        (self.home / "asking").rename(self.home / "question")
        answer, deadline = self.home / "answer", time.monotonic() + 180
        while not answer.exists():
            assert self.process.poll() is None and time.monotonic() < deadline, self.log
            time.sleep(0.01)
        fields = json.loads(answer.read_text())
        answer.unlink()
        assert "error" not in fields, fields["error"] + self.log[-2000:]
        return fields["result"]

    def xdotool(self, words):
        self(f"shell({f'timeout 30 xdotool {words}'!r})")

    def focus(self, title):
        self.xdotool(f"search --sync --onlyvisible --name '{title}' windowactivate --sync sleep 1")

    def keys(self, keys):
        self.xdotool(f"key --delay 150 {keys}")

    def choose(self, label):
        """Through the search box, as clicks on menus are not dependable."""
        self.keys("slash sleep 2")
        self.xdotool(f"type '{label}'")
        self.xdotool("sleep 2 key Down sleep 0.3 key Return")

    @property
    def log(self):
        return (self.home / "log").read_text(errors="replace")


@contextmanager
def started(release, home, has_window=False):
    gimp = Gimp(release, home)
    run_in(release, home, "truewhite", "install", "gimp")
    remote = Path(__file__).with_name("remote.py").read_text()
    if release == OLD:
        (gimp.folder / "plug-ins/remote.py").write_text(f"#!/usr/bin/env python2\n{remote}")
        (gimp.folder / "plug-ins/remote.py").chmod(0o755)
        batch = ["-b", "(python-fu-remote 1)"]
    else:
        (home / "remote.py").write_text(remote)
        importer = gimp.folder / "plug-ins/truewhite/truewhite.py"
        (gimp.folder / "gimprc").write_text(
            f'(config-version "3.0.4")\n(show-welcome-dialog no)\n(check-updates no)\n(import-raw-plug-in "{importer}")\n'
        )
        batch = ["--batch-interpreter=python-fu-eval", "-b", "exec(open('remote.py').read(), {})"]
    program = [*ON_A_SCREEN, "gimp", "-s"] if has_window else ["gimp-console", "-i", "-d"]
    with running_in(release, home, *program, "-n", "-f", *batch) as gimp.process:
        yield gimp
