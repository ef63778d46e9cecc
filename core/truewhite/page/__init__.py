"""The web page of a review and of a report. A report gets the same files, without those for editing."""

import base64
import json
from pathlib import Path
from string import Template

_FOLDER = Path(__file__).parent


def assemble_page(nonce: str, report: object = None) -> str:
    """One HTML file with its styles and scripts inside. With the data of a `report`, it needs no server."""
    scripts = _FOLDER / "scripts"
    modules = {
        f"#{path.relative_to(scripts).as_posix()}": f"data:text/javascript;base64,{_base64(path)}"
        for path in sorted(scripts.glob("*.js" if report else "**/*.js"))
    }
    return Template(_text("page.html")).substitute(
        generator="Truewhite report 1" if report else "Truewhite review",
        nonce=nonce,
        images="data:" if report else "'self' data:",
        server="'none'" if report else "'self'",
        styles=_text("page.css") + ("" if report else _text("editing.css")),
        modules=json.dumps({"imports": modules}),
        start="#report.js" if report else "#editing/review.js",
        editing="" if report else _text("editing.html"),
        report=json.dumps(report).replace("<", r"\u003c"),  # so that no name can end the element
    )


def _text(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _base64(path: Path) -> str:
    return base64.b64encode(path.read_bytes()).decode()
