"""The core's side of the Lua script: `python -m truewhite_hosts.darktable.bridge REQUEST`.

The request is a JSON file, and deleting it cancels the work. Each answer is a line on standard output, of
words between tabs: `style` or `unsure`, a photo's id and its style, if it needs one;
`kept` or `error`, an id and the cause; `note` or `stop`, 0 and a message; and last of all `end`.
"""

import json
import os
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from truewhite.batch.jobs import Job
from truewhite.errors import TruewhiteError
from truewhite.results import Result
from truewhite.shoot.session import Session
from truewhite_hosts.cli.reporting import printable

PROTOCOL = 1
STYLE_NAME = "Auto Color Constancy (Truewhite)"
Answer = tuple[str, int, str]


def answers(request: dict[str, Any]) -> Iterator[Answer]:
    if request["protocol"] != PROTOCOL:
        raise TruewhiteError(
            'the script is out of date: run "truewhite install darktable" and restart darktable'
        )
    photos = defaultdict(list)  # duplicates in the library share a file
    for photo in request["photos"]:
        photos[Path(photo["path"])].append(photo)
    session = Session.of(request["options"])
    jobs = [Job(path, session.settings, with_capture=True) for path in photos]
    try:
        plan = session.prepare(jobs)
    except TruewhiteError:
        if session.shoot.reference is None:
            raise
        plan = replace(session, shoot=replace(session.shoot, reference_method="auto")).prepare(jobs)
        yield "note", 0, "the reference shows no chart or grey card, so its light is an estimate"
    with closing(session.run(plan)) as results:
        for result in results:
            for photo in photos[result.path]:
                try:
                    yield _answer(result, photo, request)
                except TruewhiteError as error:
                    yield "error", photo["id"], str(error)


def _answer(result: Result, photo: dict[str, Any], request: dict[str, Any]) -> Answer:
    # Imported only now, so that the workers start first.
    from truewhite.illuminant.terms import Terms
    from truewhite_hosts.darktable.library import history_in
    from truewhite_hosts.darktable.recipe import chosen_white_balance, is_in_place, steps_for
    from truewhite_hosts.darktable.steps import CALIBRATION
    from truewhite_hosts.darktable.style import style

    if not (result.estimate and result.capture):
        return "error" if result.status == "failed" else "kept", photo["id"], result.message or ""
    terms, workflow = Terms.of(result.estimate, result.capture), request["workflow"]
    if (history := history_in(Path(request["library"]), photo["id"], result.path)) is None:
        history, workflow = [], "any" if workflow == "modern-4.2" else workflow
        is_chosen = photo["is_altered"]
    else:
        is_chosen = bool(chosen_white_balance(history, terms))
    if is_chosen and request["is_import"]:
        return "kept", photo["id"], "it came with a white balance"
    steps = steps_for(terms, workflow, history)
    if any(step.instance for step in history):
        # Among several instances, darktable takes any that is switched off, unless the name is insisted on.
        steps = [
            replace(step, is_named_by_hand=bool(step.name)) if step.operation == CALIBRATION else step
            for step in steps
        ]
    is_unsure = result.estimate.is_unsure or result.estimate.note
    return (
        "unsure" if is_unsure else "style",
        photo["id"],
        "" if is_in_place(steps, history) else style(STYLE_NAME, "", steps),
    )


def _say(word: str, number: int = 0, text: str = "") -> None:
    sys.stdout.buffer.write(f"{word}\t{number}\t{printable(text)}\n".encode())
    sys.stdout.buffer.flush()


def main() -> None:
    request = Path(sys.argv[1])

    def watch() -> None:
        while request.exists():
            time.sleep(0.1)
        os._exit(1)  # the workers end with us

    try:
        fields = json.loads(request.read_text("utf-8", "surrogateescape"))
        threading.Thread(target=watch, daemon=True).start()
        for answer in answers(fields):
            _say(*answer)
    except (OSError, TruewhiteError) as error:
        _say("stop", 0, str(error))
    _say("end")


if __name__ == "__main__":
    main()
