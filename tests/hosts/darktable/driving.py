"""A running darktable with the script installed, which evaluates Lua for us."""

import shutil
import time
from contextlib import contextmanager
from pathlib import Path

from tests.editors import ON_A_SCREEN, Remote, run_in, running_in
from tests.hosts.rendering import WORKFLOWS
from truewhite_hosts.darktable.library import history_in


class Darktable(Remote):
    def __call__(self, code):
        """Run code with the names of remote.lua, and return as text what it returns."""
        outcome, _, text = self.ask(code).partition("\n")
        assert outcome == "result", text + self.log[-2000:]
        return text

    def shell(self, command):
        assert self(f"return dt.control.execute([==[{command}]==])") == "0"

    def history(self, name):
        """That of the Lua variable's image."""
        number, file = self(f"return {name}.id .. ' ' .. {name}.filename").split(" ", 1)
        earlier = None
        for _ in range(20):  # darktable writes a history anew when it draws the thumbnail
            steps = history_in(self.home / ".config/darktable/library.db", int(number), Path(file))
            if steps and steps == earlier:
                break
            earlier = steps
            time.sleep(0.1)
        return steps


@contextmanager
def started(workflow, home):
    release, setting = WORKFLOWS[workflow]
    darktable = Darktable(release, home)
    (home / "in").mkdir(exist_ok=True)
    run_in(release, home, "truewhite", "install", "darktable")
    shutil.copy(Path(__file__).with_name("remote.lua"), home)
    (home / ".config/darktable/darktablerc").write_text(
        f"{setting}\nui/show_welcome_screen=false\nlua/_scripts_install/dont_show=TRUE\nshow_splash_screen=FALSE\n"
        "plugins/imageio/format/tiff/compress=0\nplugins/lighttable/export/icctype=1\n"
    )
    (home / ".config/darktable/shortcutsrc").write_text("w;shift;ctrl=lua/Auto Color Constancy\n")
    debug = ["-d", "lua", *["-d", "pipe"] * workflow.startswith("5")]
    program = [
        "stdbuf",
        "-oL",
        "darktable",
        "--disable-opencl",
        *debug,
        "--luacmd",
        "dofile(os.getenv('HOME') .. '/remote.lua')",
    ]
    with running_in(release, home, *ON_A_SCREEN, *program) as darktable.process:
        yield darktable
