import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest
import tifffile
from PIL import Image

from tests import helpers
from tests.helpers import COMMAND, SAMPLES, dng, files_in, scene, warm

run = partial(helpers.run, is_fresh=True)  # these tests are about the processes, from their start


def test_correct_and_rerun(tmp_path):
    first, second = (run("correct", SAMPLES, "-o", tmp_path) for _ in range(2))
    assert (first.returncode, second.returncode, first.stdout) == (0, 0, "")
    assert first.stderr.splitlines()[-1].startswith("3 corrected")
    assert second.stderr.startswith("3 already done")
    assert files_in(tmp_path) == ["astronaut_fluorescent.jpg", "astronaut_tungsten.tif", "coffee_shade.tif"]


def test_table_and_json(tmp_path):
    Image.fromarray(warm()).save(tmp_path / "a\x1b[31m\n.png")
    (tmp_path / "b.jpg").write_text("text")
    Image.new("L", (8, 8)).save(tmp_path / "c.png")
    Image.new("RGB", (8, 8)).save(tmp_path / "d.png")
    result = run("estimate", tmp_path, "--json")
    good, bad, grey, black = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 1
    assert (
        list(good)
        == "path method illuminant xy temperature tint uncertainty model mixing risk mixed unsure".split()
    )
    assert (good["illuminant"][1], round(good["temperature"], -3)) == (1, 4000)
    assert bad == {"path": str(tmp_path / "b.jpg"), "error": "not a photo that Truewhite can read"}
    assert grey["skipped"] and "greyscale" in grey["error"]
    assert black["note"] == "no usable pixels (too dark, blown out or transparent), so it keeps its colours"
    assert result.stderr.splitlines()[-1].startswith("2 estimated (1 with a note above")

    header, row, _ = run("estimate", tmp_path, "--temperature", 3000, "--tint", -5).stdout.splitlines()
    assert (header.split()[:2], row.split()[:2]) == (["kelvin", "tint"], ["3000", "-5"])
    assert row.endswith(r"a\x1b[31m\n.png")


@pytest.mark.parametrize(
    "options",
    [
        "--method magic",
        "--tint 5",
        "--temperature nan",
        "--temperature 90",
        "--grey 1,2,3",
        "--grey a",
        "--grey 0,0,0,0",
        "--temperature 3000 --method grey-world",
        "--jobs 0",
    ],
)
def test_wrong_usage(options):
    assert run("estimate", SAMPLES, *options.split()).returncode == 2


def test_an_empty_folder_is_an_error(tmp_path):
    result = run("estimate", tmp_path)
    assert (result.returncode, result.stderr) == (1, "Error: found no photos that Truewhite can read\n")


def test_the_driving_process_imports_nothing_heavy():
    modules = "truewhite_hosts.cli.main, truewhite.api.batches"
    code = f"import sys, {modules}; print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_a_terminal_gets_a_progress_bar(tmp_path):
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen(
        [COMMAND, "correct", SAMPLES, "-o", tmp_path], stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"0/3" in shown
    assert b"3 corrected" in shown


def test_a_full_disk_leaves_nothing_half_written(tmp_path):
    limit = (300_000, 300_000)
    result = run(
        "correct",
        SAMPLES,
        "-o",
        tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert result.returncode == 1
    assert "1 corrected, 2 failed" in result.stderr
    assert files_in(tmp_path) == ["astronaut_fluorescent.jpg"]


@pytest.fixture
def in_the_middle(tmp_path):
    """A batch of eight, paused while its worker writes."""
    (tmp_path / "in").mkdir()
    photo = dng(tmp_path / "in/0.dng", scene(1200, 1600))
    for number in range(1, 8):
        os.link(photo, tmp_path / f"in/{number}.dng")
    command = [COMMAND, "correct", tmp_path / "in", "-o", tmp_path / "out", "-j", "1"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore Ctrl-C
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        while not ((tmp_path / "out/1.tif").exists() and list(tmp_path.glob("out/.*.part"))):
            assert process.poll() is None
            time.sleep(0.002)
        (worker,) = psutil.Process(process.pid).children()
        worker.suspend()
        yield process, worker
        with suppress(psutil.NoSuchProcess):
            worker.kill()


def finish_and_check(tmp_path):
    assert run("correct", tmp_path / "in", "-o", tmp_path / "out").returncode == 0
    assert files_in(tmp_path / "out") == [f"{number}.tif" for number in range(8)]
    assert len({tifffile.imread(path).tobytes() for path in (tmp_path / "out").iterdir()}) == 1


def test_ctrl_c(tmp_path, in_the_middle):
    process, worker = in_the_middle
    process.send_signal(signal.SIGINT)
    assert "interrupted" in process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert not worker.is_running()
    assert not list(tmp_path.glob("out/.*"))
    finish_and_check(tmp_path)


def test_kill_9(tmp_path, in_the_middle):
    process, worker = in_the_middle
    process.kill()
    process.wait()
    with suppress(psutil.NoSuchProcess):
        worker.resume()
        deadline = time.monotonic() + 30
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.01)
    finish_and_check(tmp_path)


def test_a_crash_costs_one_file(tmp_path, in_the_middle):
    process, worker = in_the_middle
    worker.send_signal(signal.SIGSEGV)
    worker.resume()
    error, summary = process.communicate(timeout=60)[1].splitlines()
    assert "the decoder crashed" in error
    assert summary.startswith("7 corrected, 1 failed")
    finish_and_check(tmp_path)


def test_paths_that_lead_nowhere_give_one_line_each(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    for output in (tmp_path / "loop/out", tmp_path / ("long" * 99)):
        result = run("correct", tmp_path / "loop/a.jpg", SAMPLES / "coffee_shade.tif", "-o", output)
        assert result.returncode == 1
        assert [line.split()[0] for line in result.stderr.splitlines()] == ["error:", "error:", "2"]


def test_a_missing_photo_whose_copy_exists_is_named(tmp_path):
    (tmp_path / "gone.jpg").touch()
    assert "No such file" in run("correct", tmp_path / "in/gone.jpg", "-o", tmp_path).stderr


def test_two_runs_share_a_folder(tmp_path):
    command = [COMMAND, "correct", SAMPLES, "-o", tmp_path]
    assert [each.wait() for each in [subprocess.Popen(command) for _ in range(3)]] == [0, 0, 0]
    assert len(files_in(tmp_path)) == 3


def test_another_machines_part_is_left_until_it_is_stale(tmp_path):
    fresh, stale = (tmp_path / f".truewhite-4000000-{tag * 20}.part" for tag in "ab")
    fresh.touch()
    stale.touch()
    os.utime(stale, (0, 0))
    run("lab", SAMPLES / "coffee_shade.tif", "-o", tmp_path / "lab.tif")
    assert files_in(tmp_path) == [fresh.name, "lab.tif"]


def test_photos_that_are_left_alone_are_counted_apart(tmp_path):
    Image.fromarray(warm()).save(tmp_path / "cast.jpg")
    for name in ("paint.jpg", "paint.png", "paint.tif"):
        Image.new("RGB", (64, 64), (200, 30, 30)).save(tmp_path / name)
    result = run("correct", tmp_path, "-o", tmp_path / "out", "--json")
    assert result.stderr.splitlines()[-1].startswith("1 corrected, 3 unchanged")
    assert [json.loads(row).get("unchanged") for row in result.stdout.splitlines()] == [
        None,
        True,
        True,
        True,
    ]


@pytest.mark.parametrize("library", ["numpy", "cv2", "onnxruntime", "tifffile"])
@pytest.mark.parametrize("command", ["correct", "lab"])
def test_a_library_that_does_not_load_is_not_blamed_on_the_photo(tmp_path, library, command):
    (tmp_path / f"{library}.py").write_text(f"raise ImportError('DLL load failed while importing {library}')")
    photo, output = SAMPLES / "astronaut_tungsten.dng", tmp_path / "a.tif"
    result = run(command, photo, "-o", output, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert result.returncode == 1 and not output.exists()
    assert f"cannot load a library that it needs (DLL load failed while importing {library})" in result.stderr
