"""One self-contained page to check a shoot on."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import takewhile
from pathlib import Path
from string import Template

from truewhite.batch.result import Result
from truewhite.errors import UsageError
from truewhite.estimation.estimate import Estimate
from truewhite.storage.outputs import write_output

MAX_PHOTOS = 10_000
_MARK = b'<meta name="generator" content="Truewhite report 1">'
_WIDTH, _HEIGHT, _MARGIN = 1000, 130, 64
_SEPARATOR, _BEFORE_A_PATH = re.compile(r"[/\\]"), re.compile("[ ('\"]")
_Numbered = tuple[int, Result]


def check_report(path: Path, photos: int) -> None:
    """Before the work starts. Only an earlier report is ever replaced."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError("the report's name must end in .html")
    if photos > MAX_PHOTOS:
        raise UsageError(f"a report holds at most {MAX_PHOTOS:,} photos")
    if os.path.lexists(path) and not _is_report(path):
        raise UsageError(f"{path} exists and is not a Truewhite report; choose another name")


def _is_report(path: Path) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return _MARK in file.read(500)


def write_report(results: Sequence[Result], path: Path) -> None:
    sections: dict[str, list[_Numbered]] = defaultdict(list)
    for number, result in sorted(enumerate(results), key=lambda item: _rank(item[1])):
        sections[_section(result)].append((number, result))
    # The page may be passed on, so it does not tell where the shoot is kept.
    levels = zip(*(result.path.absolute().parent.parts for result in results), strict=False)
    shared = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))
    estimates = [(number, result.estimate) for number, result in enumerate(results) if result.estimate]
    counts = Counter(_section(result).partition(" ")[0] for result in results)
    page = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8")).substitute(
        summary=f"{len(results)} photos: {counts['Failed']} failed, {counts['Worth']} worth a look",
        charts=_chart(estimates, "Temperature", lambda e: -1e6 / e.temperature, lambda m: f"{-1e6 / m:.0f} K")
        + _chart(estimates, "Tint", lambda e: e.tint, lambda tint: f"{tint:+z.0f}"),
        sections="\n".join(
            f"<section><h2>{title} <small>{len(items)}</small></h2><div>"
            + "\n".join(_figure(number, result, shared) for number, result in items)
            + "</div></section>"
            for title, items in sections.items()
        ),
    )
    write_output(path, page.encode(errors="backslashreplace"), overwrite=_is_report(path))


def _section(result: Result) -> str:
    found = result.estimate
    if found is None:
        return "Failed" if result.status == "failed" else "Skipped"
    if found.is_unsure or found.note:
        return "Worth a look"
    return f"Group {found.group}" if found.group else "Photos"


def _rank(result: Result) -> tuple[float, ...]:
    found = result.estimate
    if found is None:
        return 0 if result.status == "failed" else 3, 0
    if found.is_unsure or found.note:
        return 1, -(found.risk or 0), -(found.uncertainty or 0)
    return 2, found.group or 0


def _figure(number: int, result: Result, shared: int) -> str:
    name = escape("/".join(result.path.absolute().parts[shared:]))
    pictures = ""
    if result.previews:
        before, after = (f'src="data:image/webp;base64,{data}" loading="lazy"' for data in result.previews)
        pictures = (
            f'<div class="pair"><img {after} alt="after"><img {before} alt="before">'
            f'<input type="range" aria-label="Before and after: {name}"></div>'
        )
    facts = escape(" · ".join(_facts(result)))
    return f'<figure id="p{number}">{pictures}<figcaption><b>{name}</b> {facts}</figcaption></figure>'


def _facts(result: Result) -> Iterator[str]:
    if found := result.estimate:
        yield f"{found.temperature:.0f} K, tint {found.tint:+z.0f}"
        yield found.method if found.uncertainty is None else f"within {found.uncertainty:.1f}°"
        if found.group:
            yield f"group {found.group}"
    if result.unchanged:
        yield "unchanged"
    if result.message:
        yield _without_folders(result.message)


def _without_folders(message: str) -> str:
    """Messages name outputs, tables and models. Their folders may hold spaces, so the disk is asked."""
    start = 0
    while start < len(message):
        ends = [found.end() for found in _SEPARATOR.finditer(message, start)]
        if end := next((end for end in reversed(ends) if os.path.isdir(message[start:end])), None):
            message = message[:start] + message[end:]
        start = found.end() if (found := _BEFORE_A_PATH.search(message, start)) else len(message)
    return message


def _chart(
    estimates: list[tuple[int, Estimate]],
    title: str,
    value: Callable[[Estimate], float],
    label: Callable[[float], str],
) -> str:
    """A dot for each photo in file order, which leads to it. Groups take turns in colour."""
    if len(estimates) < 2:
        return ""
    values = [value(found) for _, found in estimates]
    low, high = min(values) - 5, max(values) + 5
    ticks = "".join(
        f'<path d="M{_MARGIN} {y}H{_WIDTH}"/><text x="{_MARGIN - 8}" y="{y + 4}">{label(level)}</text>'
        for y, level in ((0, high), (_HEIGHT // 2, (low + high) / 2), (_HEIGHT, low))
    )
    dots = []
    for place, ((number, found), level) in enumerate(zip(estimates, values, strict=True)):
        x = _MARGIN + (_WIDTH - _MARGIN) * (place + 0.5) / len(values)
        y, kind = (
            _HEIGHT * (high - level) / (high - low),
            "unsure" if found.is_unsure else f"g{(found.group or 0) % 3}",
        )
        dots.append(
            f'<a href="#p{number}" tabindex="-1"><circle class="{kind}" cx="{x:.1f}" cy="{y:.1f}" r="3"/></a>'
        )
    frame = f'viewBox="0 -10 {_WIDTH} {_HEIGHT + 20}" role="img" aria-label="{title} of each photo"'
    return f"<h2>{title}</h2><svg {frame}>{ticks}{''.join(dots)}</svg>"
