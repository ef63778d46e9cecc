"""The installed core, as a process to ask."""

import json
import os
import subprocess
import sys
import tempfile
import threading

from . import PROTOCOL

try:
    from .messages import receive, send  # the installer copies it here
except ImportError:
    from truewhite.messages import receive, send

MYPY = False
if MYPY:
    from typing import Any, Sequence

_TIMEOUT = 600  # seconds for one answer
_NO_WINDOW = 0x08000000 if sys.platform == "win32" else 0
_GIMPS_OWN = ("PYTHON", "LD_LIBRARY_PATH", "LD_PRELOAD", "DYLD_")  # these would lead to GIMP's libraries
_REPAIR = 'In a terminal, run "truewhite install gimp" and restart GIMP. "truewhite doctor" tells more.'
_REPAIR_FLATPAK = (
    "Flatpak hides the system's Python from GIMP. Install Truewhite with a Python that lies in your home "
    'folder, and run "truewhite install gimp" again.'
)


class Failure(Exception):
    """With a message for the user."""


def installation():
    # type: () -> dict[str, Any]
    """What `truewhite install` recorded beside this package."""
    with open(os.path.join(os.path.dirname(os.path.dirname(__file__)), "installed.json")) as file:
        record = json.load(file)  # type: dict[str, Any]
    return record


class Core(object):
    """It starts at once, so that it loads while the pixels are read."""

    def __init__(self, python):
        # type: (str) -> None
        self._errors = tempfile.TemporaryFile()
        program = python if sys.version_info[0] > 2 else python.encode("utf-8")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(_GIMPS_OWN)}
        try:
            self._process = subprocess.Popen(
                [program, "-P", "-m", "truewhite_hosts.gimp.serve"],
                bufsize=-1,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                env=dict(environment, OPENBLAS_NUM_THREADS="1"),
                creationflags=_NO_WINDOW,
            )
        except OSError as error:
            self._errors.close()
            raise _broken(
                "Truewhite could not be started from " + python + ": " + os.strerror(error.errno or 0)
            )

    def ask(self, request, parts=(), **fields):
        # type: (str, Sequence[Sequence[bytes]], Any) -> tuple[dict[str, Any], list[bytearray]]
        process = self._process
        assert process.stdin and process.stdout
        watchdog = threading.Timer(_TIMEOUT, process.kill)
        watchdog.start()
        try:
            send(process.stdin, dict(fields, request=request, protocol=PROTOCOL), parts)
            answer, results = receive(process.stdout)
        except (EnvironmentError, EOFError, ValueError):
            self._stop()
            self._errors.seek(0)
            lines = self._errors.read().decode("utf-8", "replace").strip().splitlines()
            raise _broken("Truewhite stopped: " + (lines[-1] if lines else "it gave no reason"))
        finally:
            watchdog.cancel()
        if "error" in answer:
            raise _failure(answer["error"])
        return answer, results

    def __enter__(self):
        # type: () -> Core
        return self

    def __exit__(self, *exception):
        # type: (object) -> None
        self._stop()
        self._errors.close()

    def _stop(self):
        # type: () -> None
        process = self._process
        if process.poll() is None:
            process.kill()
        process.wait()
        for pipe in filter(None, (process.stdin, process.stdout)):
            try:
                pipe.close()
            except EnvironmentError:  # it held the rest of a request
                pass


def _broken(cause):
    # type: (str) -> Failure
    return _failure(cause + ".\n\n" + (_REPAIR_FLATPAK if os.path.exists("/.flatpak-info") else _REPAIR))


def _failure(message):
    # type: (str) -> Failure
    return Failure(message if sys.version_info[0] > 2 else message.encode("utf-8"))
