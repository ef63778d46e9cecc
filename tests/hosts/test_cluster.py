"""Batches on a Dask cluster of our own, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

import truewhite
from tests.helpers import COMMAND, files_in, run, still_life
from tests.shoots import shoot
from truewhite.batch.workers import cluster
from truewhite.storage.cameras import write_cameras

pytest.importorskip("distributed", reason="the `cluster` extra is not installed")
COUNT = 40


@pytest.fixture
def dask(tmp_path_factory):
    """Its address, and its processes: the scheduler and two workers, in a folder and a home of their own."""
    home = tmp_path_factory.mktemp("cluster")
    options = {"cwd": home, "env": os.environ | {"TRUEWHITE_HOME": str(home)}, "stderr": subprocess.DEVNULL}
    command = [Path(sys.executable).with_name("dask")]
    shared = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "at",
    ]
    worker = [*command, "worker", *shared, "--nthreads", "1", "--no-nanny"]
    with ExitStack() as stack:
        processes = []
        for words in ([*command, "scheduler", *shared, "--port", "0"], worker, worker):
            processes.append(stack.enter_context(subprocess.Popen(words, **options)))
            stack.callback(processes[-1].kill)
        wait_for(lambda: (home / "at").exists() and (home / "at").read_text().endswith("}"))
        yield json.loads((home / "at").read_text())["address"], processes


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start(tmp_path, address):
    shoot(tmp_path / "in/0.dng", still_life(0).repeat(3, 0).repeat(3, 1), 3000)
    for number in range(1, COUNT):
        os.link(tmp_path / "in/0.dng", tmp_path / f"in/{number}.dng")
    command = [COMMAND, "correct", "in", "-o", "out", "--json", "--scheduler", address]
    batch = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: len(list(tmp_path.glob("out/*.tif"))) >= 8 or batch.poll() is not None)
    return batch


def test_every_file_is_done_once_though_a_worker_is_killed(dask, tmp_path):
    address, (_, worker, _) = dask
    write_cameras({"Truewhite Simulated": (1.1, 0.9)})
    batch = start(tmp_path, address)
    worker.send_signal(signal.SIGSTOP)  # its file is finished, and it never tells
    time.sleep(1)
    early = {path: path.stat().st_ino for path in tmp_path.glob("out/*.tif")}
    worker.kill()
    output, errors = batch.communicate(timeout=120)
    rows = [json.loads(line) for line in output.splitlines()]
    assert batch.returncode == 0 and "Traceback" not in errors
    assert sorted(row["path"] for row in rows) == sorted(f"in/{number}.dng" for number in range(COUNT))
    assert files_in(tmp_path) == sorted(row[key] for row in rows for key in ("path", "output"))
    assert len(early) < COUNT and early == {path: path.stat().st_ino for path in early}

    assert rows[0]["calibration"] == "Truewhite Simulated"
    [local] = truewhite.correct(tmp_path / "in/0.dng", tmp_path / "local")
    assert local.output.read_bytes() == (tmp_path / "out/0.tif").read_bytes()
    assert f"{COUNT} already done" in run("correct", "in", "-o", "out", cwd=tmp_path).stderr


def test_a_lost_scheduler_is_told_in_a_line(dask, tmp_path):
    address, (scheduler, *_) = dask
    batch = start(tmp_path, address)
    scheduler.kill()
    errors = batch.communicate(timeout=120)[1]
    assert batch.returncode == 1 and errors.splitlines() == [
        f"Error: lost the cluster at {address}; the same command resumes"
    ]


def test_no_scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_TIMEOUT", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(truewhite.TruewhiteError, match="found no Dask scheduler"):
            truewhite.estimate_files(tmp_path, scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
