"""The core's side of the Lua script: `python -m truewhite_hosts.darktable.bridge REQUEST`.

The request is a JSON file, and deleting it cancels the work. Each line on standard output is a word, an
image's id or 0, and a text, between tabs. The words are of three kinds:

- Orders: `save`, `apply`, `discard`, `tag` and `untag`. The script adds a byte to the request when it has
  carried one out, and we wait for that. So a history is read just before it is changed, and checked after.
- An image's outcome: `balanced`, `unsure`, `taken_back`, `by_hand`, `undone`, `removed`, `kept`, `error`.
- About the whole: `total`, `note` and `stop`, and last of all `end`.
"""

import json
import os
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truewhite import estimate_files
from truewhite.batch.batch import Batch
from truewhite.batch.result import Result
from truewhite.errors import TruewhiteError, one_line_errors
from truewhite_hosts.cli.reporting import printable

if TYPE_CHECKING:
    from truewhite_hosts.darktable.panel import Panel

PROTOCOL = 2
Request = dict[str, Any]
Order = Callable[[str, int, str], None]


def serve(request: Request, order: Order) -> None:
    if request["protocol"] != PROTOCOL:
        raise TruewhiteError(
            'the script is out of date: run "truewhite install darktable" and restart darktable'
        )
    if request["task"] == "balance":
        _balance(request, order)
    elif request["task"] == "take_back":
        _take_back(_panel(request, order))


def _balance(request: Request, order: Order) -> None:
    photos = defaultdict(list)  # duplicates in the library share a file
    for photo in request["photos"]:
        photos[Path(photo["path"])].append(photo)
    options = request["options"]
    if reference := options.get("reference"):
        for method in ("chart", "auto"):
            [result] = estimate_files(reference, method=method, with_camera=True)
            if result.correction:
                break
        else:
            raise TruewhiteError(f"{reference}: {result.message}")
        if method == "auto":
            _say("note", 0, "the reference shows no chart or grey card, so its light is an estimate")
        options["reference"] = result.correction
    _say("total", 0, str(len(request["photos"])))
    panel = cache(
        partial(_panel, request, order)
    )  # opened at the first result, so that the workers start first

    def balance(result: Result) -> None:
        for photo in photos[result.path]:
            opened = panel()
            with _reported(photo["id"]):
                _balance_photo(opened, photo, result, request)

    batch = Batch.of(options | {"on_result": balance})
    batch.run(batch.prepare([batch.job(path, with_camera=True) for path in photos]))


def _balance_photo(panel: "Panel", fields: dict[str, Any], result: Result, request: Request) -> None:
    from truewhite.editors.darktable.style import PANEL_TAG
    from truewhite.editors.white_balance import EditorWhiteBalance
    from truewhite_hosts.darktable.panel import UNSURE_TAG, Photo

    if not result.correction:
        return _say("error" if result.status == "failed" else "kept", fields["id"], result.message or "")
    tags = [tag for tag in (PANEL_TAG, UNSURE_TAG) if tag in fields["tags"]]
    photo = Photo(fields["id"], result.path, Path(fields["sidecar"]), fields["is_altered"], tags)
    terms = EditorWhiteBalance.of(result.correction)
    outcome = panel.balance(photo, terms, request["overwrite"], request["is_import"])
    if outcome == "balanced":
        is_unsure = bool(result.correction.estimate.is_unsure or result.correction.estimate.note)
        if is_unsure != (UNSURE_TAG in tags):
            panel.order("tag" if is_unsure else "untag", photo.id, UNSURE_TAG)
        outcome = "unsure" if is_unsure else outcome
    return _say(outcome, photo.id)


def _take_back(panel: "Panel") -> None:
    run, changes = panel.journal.last_run()
    if not changes:
        raise TruewhiteError("there is no run to take back")
    _say("note", 0, time.strftime("the run was on %Y-%m-%d at %H:%M", time.localtime(run)))
    _say("total", 0, str(len(changes)))
    for number, path, change in changes:
        with _reported(number):
            outcome = panel.take_back(number, path, change)
            (panel.journal.remove if outcome == "taken_back" else panel.journal.close_change)(run, number)
            _say(outcome, number)


def _panel(request: Request, order: Order) -> "Panel":
    from truewhite_hosts.darktable.journal import Journal
    from truewhite_hosts.darktable.library import library_in_use
    from truewhite_hosts.darktable.panel import Panel

    library = library_in_use(Path(request["library"]))
    journal = Journal(Path(request["folder"]), library)
    return Panel(library, journal, request["workflow"], request["is_4_2"], order)


@contextmanager
def _reported(number: int = 0) -> Iterator[None]:
    """Tell what went wrong with an image, or with the whole request, and go on."""
    try:
        with one_line_errors():
            yield
    except TruewhiteError as error:
        _say("error" if number else "stop", number, str(error))


def _say(word: str, number: int = 0, text: str = "") -> None:
    sys.stdout.buffer.write(f"{word}\t{number}\t{printable(text)}\n".encode())
    sys.stdout.buffer.flush()


def main() -> None:
    request = Path(sys.argv[1])

    def size() -> int:
        try:
            return request.stat().st_size
        except FileNotFoundError:
            os._exit(1)  # the workers end with us

    def watch() -> None:
        while size():
            time.sleep(0.1)

    def order(word: str, number: int, text: str) -> None:
        before = size()
        _say(word, number, text)
        while size() == before:
            time.sleep(0.002)

    with _reported():
        fields = json.loads(request.read_text("utf-8", "surrogateescape"))
        threading.Thread(target=watch, daemon=True).start()
        serve(fields, order)
    _say("end")


if __name__ == "__main__":
    main()
