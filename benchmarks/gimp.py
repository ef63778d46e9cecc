"""The plug-in beside GIMP's own Auto White Balance, in the editors of scripts/set_up_hosts.sh."""

import shutil
import statistics
import tempfile
from pathlib import Path

import numpy as np
import tifffile

from benchmarks import inputs
from tests.editors import NEW, OLD
from tests.hosts.gimp.driving import Gimp, started

_OURS = "assert not balance(image)"
_THEIRS = {
    OLD: "pdb.gimp_drawable_levels_stretch(layers(image)[0])",
    NEW: "layers(image)[0].levels_stretch()",
}
_SLIDER = """
sys.path.append(Gimp.directory() + '/plug-ins/truewhite')
from truewhite_gimp import core, flow, gimp3, gimp3_layer, gimp3_runs
gimp3.Gegl.init(None)
with core.Core(core.installation()['python']) as process:
    layer = gimp3_layer.FilteredLayer(image, layers(image)[0])
    found = flow.Balance(process, layer)
    shown = layer.runs.add(found.find({})['filters'])
    start = time.time()
    for step in range(20):
        for pair in zip(shown, found.find({'strength': 1 - step / 200})['filters']):
            gimp3_runs.adjust(*pair)
    result = (time.time() - start) / 20
"""


def seconds(gimp: Gimp, name: str, code: str, runs: int = 5) -> float:
    delete = "gimp.delete(image)" if gimp.release == OLD else "image.delete()"
    opening = f"image = load('{name}')\n" * ("load" not in code)
    timed = f"{opening}start = time.time()\n{code}\nresult = time.time() - start\n{delete}"
    return float(statistics.median(gimp(timed) for _ in range(runs)))


def main() -> None:
    deep = inputs.rendered()
    shallow = (deep >> 8).astype(np.uint8)
    photos = {"small-8-bit.tif": shallow[::8, ::8], "24MP-8-bit.tif": shallow, "24MP-16-bit.tif": deep}
    for release in (NEW, OLD):
        with tempfile.TemporaryDirectory() as name, started(release, Path(name)) as gimp:
            print(f"GIMP {gimp.folder.name}")
            for photo, pixels in photos.items():
                tifffile.imwrite(gimp.home / photo, pixels)
                ours, theirs = seconds(gimp, photo, _OURS), seconds(gimp, photo, _THEIRS[release], runs=3)
                print(f"  {photo:<18}{ours:6.2f} s; Auto White Balance {theirs:6.2f} s", flush=True)
            if release == NEW:
                drawn = seconds(gimp, photo, f"{_OURS}\nlayers(image)[0].merge_filters()", runs=3)
                print(f"  with every pixel of it worked out {drawn:6.2f} s")
                print(f"  a step of a slider {1000 * gimp(f'image = load({photo!r}){_SLIDER}'):.0f} ms")
                shutil.copy(
                    Path(__file__).parents[1] / "sample_images/astronaut_tungsten.dng",
                    gimp.home / "small.dng",
                )
                for raw in ("small.dng", inputs.write_dng(gimp.home / "24MP.dng").name):
                    print(f"  opening {raw:<10}{seconds(gimp, raw, f'image = load({raw!r})', runs=3):6.2f} s")


if __name__ == "__main__":
    main()
