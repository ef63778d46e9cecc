"""Both looks beside the previews that cameras embedded, on the real files in ../shared/data/raw."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import truewhite
from benchmarks.inputs import SHARED
from truewhite.color import Array
from truewhite.color.difference import delta_e2000
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D65, xyz_to_lab
from truewhite.correction.tiles import linear_values
from truewhite.errors import NothingToBalance
from truewhite.formats.orientation import upright_view
from truewhite.formats.raw import read_preview
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.reading import opened

_SIDE = 128  # pixels; at full size, sharpening and noise reduction would be measured too


def differences(path: Path) -> dict[str, float] | None:
    """The mean ΔE2000 of each look, as shot. The two frames are not lined up."""
    photo = truewhite.read(path)
    with opened(path) as source:
        preview = read_preview(source, 4 * _SIDE)
    if not (preview and preview.pixels.any() and isinstance(photo, Raw)):
        return None
    size = [round(side * min(_SIDE, max(preview.shape)) / max(photo.size)) for side in photo.size]

    def lab(linear: Array, to_xyz: Array) -> Array:
        return xyz_to_lab(cv2.resize(linear, size, interpolation=cv2.INTER_AREA) @ to_xyz.T, D65)

    theirs = upright_view(linear_values(preview, preview.pixels), photo.orientation)
    wanted, as_shot = lab(theirs, preview.encoding.to_xyz), truewhite.find_correction(photo, method="as-shot")
    table = SRGB.curve.decode(np.linspace(0, 1, 65536, dtype=np.float32))
    ours = {look: table[truewhite.apply(photo, as_shot, look=look)] for look in truewhite.LOOKS}
    return {look: float(delta_e2000(lab(each, SRGB.to_xyz()), wanted).mean()) for look, each in ours.items()}


def _all() -> Iterator[list[float]]:
    for path in sorted(SHARED.glob("raw/*.[!m]*")):
        try:
            found = differences(path)
        except NothingToBalance:
            continue
        if found:
            print(f"{path.name:<24}", *(f"{look} {value:5.2f}" for look, value in found.items()), flush=True)
            yield list(found.values())


if __name__ == "__main__":
    print("mean", np.mean(list(_all()), axis=0).round(2))
