"""A Python that starts at once: `python server.py FOLDER` writes the program FOLDER/python, and serves it.

A fresh Python takes half a second to load the libraries and models, and the tests start a thousand. This one
loads them once, and forks for each command. So a command still has a process of its own, with the
arguments, folder, environment and standard streams of its caller.
"""

import atexit
import gc
import marshal
import os
import runpy
import socket
import socketserver
import sys
import threading
import traceback
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

LIBRARIES = "numpy cv2 tifffile imagecodecs exiv2 lxml.etree PIL.Image click psutil".split()


def use_for_workers(python):
    """From now on, this process's batches start their workers with that program."""
    from truewhite.batch.workers import starting

    starting.sys = SimpleNamespace(executable=os.fspath(python), path=sys.path)


def load():
    """Most of Truewhite is left for each command to import, as it does in a fresh Python."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # threads do not survive a fork
    for name in (*LIBRARIES, "truewhite.batch.workers.work"):
        import_module(name)
    from truewhite.estimation import model

    for kind in ("scene", "sensor", "rendered", "mixed-light"):
        model.load(model.SHIPPED[kind])
    gc.freeze()


def run(arguments):
    """As Python runs a script or `-m MODULE`. Returns the exit status."""
    while arguments[0] in ("-E", "-P"):
        del arguments[0]
    is_module = arguments[0] == "-m"
    sys.argv = arguments[is_module:]
    try:
        (runpy.run_module if is_module else runpy.run_path)(sys.argv[0], run_name="__main__")
    except SystemExit as end:
        if isinstance(end.code, int | None):
            return end.code or 0
        print(end.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


class Command(socketserver.StreamRequestHandler):
    def handle(self):
        for number, stream in enumerate(socket.recv_fds(self.request, 1, 3)[1]):
            os.dup2(stream, number)
            os.close(stream)
        sys.stdin, sys.stdout, sys.stderr = (
            open(number, old.mode, encoding=old.encoding, errors=old.errors, closefd=False)  # noqa: SIM115
            for number, old in enumerate((sys.stdin, sys.stdout, sys.stderr))
        )
        sys.stderr.reconfigure(line_buffering=True)
        arguments, folder, environment = marshal.load(self.rfile)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        threading.Thread(target=self.end_with_the_caller, daemon=True).start()
        status = run(arguments)
        atexit._run_exitfuncs()  # socketserver ends this process with os._exit
        sys.stdout.flush()
        sys.stderr.flush()
        self.wfile.write(bytes([status]))

    def end_with_the_caller(self):
        self.request.recv(1)
        os._exit(1)


def main():
    python = Path(sys.argv[1], "python")
    python.write_text(f"#!{sys.executable} -IS\n{Path(__file__).with_name('client.py').read_text()}")
    python.chmod(0o755)
    with socketserver.ForkingUnixStreamServer(f"{python}.socket", Command) as server:
        server.max_children = 1000  # a batch starts a worker for each core, and waits for them all
        print("listening", flush=True)
        load()
        use_for_workers(python)
        server.serve_forever()


if __name__ == "__main__":
    main()
