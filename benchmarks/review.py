"""How quickly the review page answers, in real Chromium: python -m benchmarks.review [many]

The shoot is 300 photos of 24 MP, half DNG and half JPEG. `many` adds 4,700 small JPEGs, and measures
scrolling and memory. The browser is open before the command starts, and the files are in the system's cache.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import numpy as np
import psutil
import skimage.data
from PIL import Image
from selenium.webdriver import Keys

from benchmarks.inputs import rendered, write_dng
from tests import browsers
from tests.helpers import COMMAND

# From an event to the frame that shows a new large picture of this size.
_LATENCY = """
const [key, warmth, size, done] = arguments, start = performance.now();
const shown = () => document.querySelector("#after img")?.src ?? "", old = shown();
if (key) dispatchEvent(new KeyboardEvent("keydown", { key }));
else Object.assign(document.querySelector("#warmth"), { value: warmth }).dispatchEvent(new Event("input"));
const watcher = new MutationObserver(() => {
    if (shown() === old || !shown().includes(`%22${size}%22`)) return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
});
watcher.observe(document.querySelector("#after"), { childList: true });
"""
# The milliseconds between frames, while the grid scrolls by 2,400 pixels a second.
_SCROLLING = """
const [done] = arguments, grid = document.querySelector("#grid"), gaps = [];
let last = 0;
requestAnimationFrame(function frame(now) {
    if (last) gaps.push(now - last), grid.scrollBy(0, 2.4 * (now - last));
    last = now;
    gaps.length < 600 ? requestAnimationFrame(frame) : done(gaps);
});
"""
_LOADED = """
const [count, done] = arguments;
const loaded = () => [...document.querySelectorAll(".tile img")].filter((each) => each.naturalWidth);
const check = () => loaded().length >= count && done();
document.addEventListener("load", check, true);
check();
"""
_PACE = 1.0  # seconds that the user looks at each photo


def make_shoot(scratch: Path, small: int) -> Path:
    write_dng(scratch / "large.dng")
    Image.fromarray((rendered() >> 8).astype(np.uint8)).save(scratch / "large.jpg", quality=95, subsampling=1)
    Image.fromarray(skimage.data.coffee()).save(scratch / "small.jpg", quality=95)
    (folder := scratch / "shoot").mkdir()
    for number, name in enumerate(["large.dng", "large.jpg"] * 150 + ["small.jpg"] * small):
        (folder / f"{number:04}{name[-4:]}").hardlink_to(scratch / name)
    return folder


def memory_of(process: psutil.Process) -> int:
    """With its children, and with shared pages counted once."""
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += each.memory_full_info().pss
    return total


@contextmanager
def peak_memory(processes: dict[str, int]) -> Iterator[None]:
    readings, is_over = [], threading.Event()

    def watch() -> None:
        while not is_over.wait(2):
            readings.append([memory_of(psutil.Process(each)) / 1e6 for each in processes.values()])

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()
    for name, peak in zip(processes, np.max(readings, axis=0), strict=True):
        print(f"Peak memory of {name}: {peak:.0f} MB")
    print(f"Peak memory of both: {np.sum(readings, axis=1).max():.0f} MB")


def tell(what: str, milliseconds: list[float]) -> None:
    middle, most, worst = np.percentile(milliseconds, (50, 90, 100))
    print(f"{what}: median {middle:.0f} ms, nine in ten {most:.0f} ms, worst {worst:.0f} ms", flush=True)


def work(page: browsers.Page, when: str) -> None:
    def latency(key: str = "", warmth: int = 0, size: str = "large") -> float:
        return float(page.browser.execute_async_script(_LATENCY, key, warmth, size))

    page.press(Keys.ENTER)
    page.wait_for_pictures("large")
    steps = []
    for _ in range(16):
        time.sleep(_PACE)
        steps.append(latency("ArrowRight"))
    tell(f"The next photo, {when}", steps)
    for kind in ("RAW", "JPEG"):
        time.sleep(_PACE)
        tell(
            f"A slider on a {kind} file, {when}",
            [latency(warmth=step, size="draft") for step in range(1, 31)],
        )
        page.run("document.querySelector('#warmth').dispatchEvent(new Event('change'))")
        page.wait_for_pictures("large")
        tell(f"Zooming a {kind} file, {when}", [latency("z", size="full")])
        page.press("z")
        latency("ArrowRight")
    page.press(Keys.ESCAPE)


def scroll(page: browsers.Page, when: str) -> None:
    page.run("document.querySelector('#grid').scrollTop = 0")
    tell(f"Between frames while scrolling, {when}", page.browser.execute_async_script(_SCROLLING))


def main() -> None:
    is_many = sys.argv[1:] == ["many"]
    with tempfile.TemporaryDirectory() as scratch, browsers.start("chromium") as browser:
        folder = make_shoot(Path(scratch), 4700 * is_many)
        browser.set_script_timeout(120)
        environment, start = os.environ | {"TRUEWHITE_HOME": scratch}, time.monotonic()
        arguments = [COMMAND, "review", str(folder), "--no-browser"]
        with subprocess.Popen(
            arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
        ) as command:
            try:
                assert command.stdout
                page = browsers.Page(browser, command.stdout.readline().decode())
                for what, count in (("The first picture", 1), ("The first 15", 15)):
                    browser.execute_async_script(_LOADED, count)
                    print(f"{what}: {time.monotonic() - start:.2f} s", flush=True)
                watched = {
                    "the command and its workers": command.pid,
                    "the browser": browser.service.process.pid,
                }
                with peak_memory(watched) if is_many else nullcontext():
                    for when in ("while the rest are read", "once all are read"):
                        work(page, when)
                        if is_many:
                            scroll(page, when)
                        while "Read" in page.text("#summary"):
                            time.sleep(1)
                        if when.startswith("while"):
                            print(f"All are read: {time.monotonic() - start:.0f} s", flush=True)
            finally:
                command.terminate()


if __name__ == "__main__":
    main()
