"""Writing a batch's sidecars. Loading this imports no NumPy."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

from truewhite.batch.batch import Batch, Plan
from truewhite.batch.inputs import InputFile
from truewhite.batch.result import Result
from truewhite.editors.table import EDITORS
from truewhite.storage.atomic import remove_abandoned_parts


class SidecarResults(list[Result]):
    """A `Result` for each photo. If any sidecar was written, `advice` may say what to mind in the editor."""

    advice: str | None = None


def run_with_sidecars(
    batch: Batch,
    plan: Plan,
    editor: str,
    photos: Sequence[InputFile],
    overwrite: bool,
    workflow: str,
    output: Path | None,
) -> SidecarResults:
    """The last four are the fields of a `SidecarWriter`."""
    visited: set[Path] = set()

    def write(result: Result) -> Result:
        written: Result = writer.result()(result)
        visited.add((written.output or written.path).parent)
        return written

    with ThreadPoolExecutor(1) as aside:  # the editor's code loads while the workers do
        module = EDITORS[editor].module
        writer = aside.submit(lambda: import_module(module).Writer(photos, overwrite, workflow, output))
        try:
            results = SidecarResults(batch.run(plan, write))
        finally:
            for each in visited:
                remove_abandoned_parts(each)
    if any(result.status == "written" for result in results):
        results.advice = writer.result().advice() or EDITORS[editor].advice
    return results
