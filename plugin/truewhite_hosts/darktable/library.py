"""Reading photos' histories from darktable's library, which its Lua cannot do."""

import sqlite3
from contextlib import closing
from pathlib import Path

from truewhite_hosts.darktable.recipe import with_defaults_marked
from truewhite_hosts.darktable.steps import CALIBRATION, ORIENTATION, WHITE_BALANCE, Step


def history_in(library: Path, number: int, photo: Path) -> list[Step] | None:
    """The steps that bear on the white balance, or None if this is not the library in use."""
    try:
        # With no lock, a read of ours can never make one of darktable's writes fail.
        with closing(sqlite3.connect(f"{library.absolute().as_uri()}?immutable=1", uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda data: data.decode(errors="surrogateescape")
            image = database.execute(
                "SELECT filename, history_end FROM images WHERE id = ?", (number,)
            ).fetchone()
            if image is None or image["filename"] != photo.name:
                return None
            rows = database.execute(
                "SELECT * FROM history WHERE imgid = ? AND num < ? AND operation IN (?, ?, ?) ORDER BY num",
                (number, image["history_end"], WHITE_BALANCE, CALIBRATION, ORIENTATION),
            )
            steps = [
                Step(
                    row["operation"],
                    row["module"],
                    row["op_params"] or b"",
                    bool(row["enabled"]),
                    row["multi_priority"],
                    row["multi_name"] or "",
                    bool(row.get("multi_name_hand_edited")),
                    row["blendop_params"] or b"",
                    row["blendop_version"] or 0,
                )
                for row in map(dict, rows)
            ]
            return with_defaults_marked(steps)
    except sqlite3.Error:
        return None
