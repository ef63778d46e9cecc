"""Write three of sample_jpegs/, and the pictures of the manual: python -m scripts.make_guide_pictures

The pictures of the report and the review need Chromium.
"""

import shutil
import tempfile
from pathlib import Path
from typing import Literal

import numpy as np
import skimage.data
from PIL import Image, ImageDraw, ImageFont, ImageOps

import truewhite
from benchmarks.inputs import SHARED
from scripts.make_samples import CUP
from tests import browsers
from truewhite.color import Array
from truewhite.formats.raw import read_preview
from truewhite.formats.reading import opened

ROOT = Path(__file__).parents[1]
JPEGS, GUIDES = ROOT / "sample_jpegs", ROOT / "docs/guides"
RAW = ROOT / "sample_images/astronaut_tungsten.dng"
CAT, COFFEE, ROCKET, ROOM = (JPEGS / f"{name}.jpg" for name in "cat coffee rocket room".split())
FLUORESCENT = ROOT / "sample_images/astronaut_fluorescent.jpg"
WIDTH, HEIGHT, GAP = 330, 220, 4


def tile(pixels: Array, label: str) -> Image.Image:
    """A photo of 8 or 16 bits, cropped to the common size and labelled."""
    photo = Image.fromarray((pixels >> 8 * (pixels.itemsize - 1)).astype(np.uint8))
    photo = ImageOps.fit(photo, (WIDTH, HEIGHT), Image.Resampling.LANCZOS, centering=(0.5, 0))
    draw = ImageDraw.Draw(photo, "RGBA")
    draw.rectangle((0, HEIGHT - 26, WIDTH, HEIGHT), fill=(0, 0, 0, 170))
    draw.text((8, HEIGHT - 13), label, font=ImageFont.load_default(17), anchor="lm")
    return photo


def save_sheet(name: str, rows: list[list[Image.Image]]) -> None:
    size = len(rows[0]) * (WIDTH + GAP) - GAP, len(rows) * (HEIGHT + GAP) - GAP
    sheet = Image.new("RGB", size, "white")
    for down, row in enumerate(rows):
        for across, photo in enumerate(row):
            sheet.paste(photo, (across * (WIDTH + GAP), down * (HEIGHT + GAP)))
    sheet.save(GUIDES / name, quality=88)


def save_results() -> None:
    labels = {
        ROOM: ("Before: a real warm cast", "After: removed"),
        FLUORESCENT: ("Before: a simulated green cast", "After: removed"),
        ROCKET: ("Before: a real blue dusk", "After: left as it is"),
        COFFEE: ("Before: a real warm cast", "After: missed"),
    }
    before = [tile(truewhite.correct(path, method="as-shot"), words[0]) for path, words in labels.items()]
    after = [tile(truewhite.correct(path), words[1]) for path, words in labels.items()]
    save_sheet("results.jpg", [before, after])


def save_remedies() -> None:
    x, y, width, height = CUP
    marked = Image.fromarray(truewhite.correct(COFFEE))
    ImageDraw.Draw(marked).rectangle((x - 3, y - 3, x + width + 3, y + height + 3), outline="blue", width=3)
    grey = tile(truewhite.correct(COFFEE, grey=CUP), "--grey on the rim")
    save_sheet("grey.jpg", [[tile(np.asarray(marked), "Default, with the rectangle marked"), grey]])
    choices: tuple[float | Literal["auto"], ...] = (0, "auto", 0.3, 0.6)
    warmth = [tile(truewhite.correct(RAW, ambience=each), f"--ambience {each}") for each in choices]
    save_sheet("ambience.jpg", [warmth])


def save_looks() -> None:
    rows = []
    for path in (SHARED / "raw/nikon_d2h.nef", SHARED / "raw/panasonic_lx7.rw2"):
        with opened(path) as source:
            preview = read_preview(source, 2 * WIDTH)
        assert preview
        looks = {look: truewhite.correct(path, method="as-shot", look=look) for look in truewhite.LOOKS}
        rows.append([tile(pixels, f"--look {look}") for look, pixels in looks.items()])
        rows[-1].append(tile(preview.pixels, "The camera's preview"))
    save_sheet("look.jpg", rows)


def save_pages() -> None:
    with tempfile.TemporaryDirectory() as scratch, browsers.start("chromium") as browser:
        truewhite.correct(JPEGS, Path(scratch, "fixed"), report=(report := Path(scratch, "report.html")))
        page = browsers.Page(browser, report.as_uri(), (1200, 420))
        page.wait_for_pictures()
        Image.fromarray(page.screenshot()).save(GUIDES / "report.jpg", quality=88)

        for folder in ("sample_jpegs", "sample_images", "sample_data"):
            shutil.copytree(ROOT / folder, Path(scratch, "holiday"), dirs_exist_ok=True)
        with truewhite.review(Path(scratch, "holiday")) as review:
            page = browsers.Page(browser, review.url)
            page.wait(lambda: page.text("#summary").startswith("11 photos"))
            page.find(".tile[title='room.jpg']").click()
            page.press("y")
            page.wait_for_text("#alternatives", "ambience")
            page.wait_for_pictures("large")
            Image.fromarray(page.screenshot()).save(ROOT / "docs/review.jpg", quality=88)


def main() -> None:
    for path in (CAT, COFFEE, ROCKET):
        Image.fromarray(getattr(skimage.data, path.stem)()).save(path, quality=92)
    save_results()
    save_remedies()
    save_looks()
    save_pages()


if __name__ == "__main__":
    main()
