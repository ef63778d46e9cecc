"""The warm Python of this process's tests."""

import atexit
import subprocess
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory


@cache
def warm_python():
    """The program to run in place of `python`. Its server lives as long as this process."""
    stack = ExitStack()
    atexit.register(stack.close)
    folder = stack.enter_context(TemporaryDirectory())
    command = [sys.executable, "-P", Path(__file__).with_name("server.py"), folder]
    server = stack.enter_context(subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE))
    stack.callback(server.kill)
    assert server.stdout.readline(), "the warm Python did not start"
    return Path(folder, "python")
