"""The page, in real browsers."""

import json

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import Keys

import truewhite
from tests import browsers
from tests.browsers import LAPTOP, PHONE, Page
from tests.helpers import decoded, difference, encoded, files_in, run, still_life
from tests.repairs import PRINT, TWO_LIGHTS, from_the_right, lit_by_two
from tests.shoots import shoot
from truewhite.color.difference import angular_error
from truewhite.color.spaces import ADOBE_RGB
from truewhite.formats import icc
from truewhite.storage.decisions import NAME

MARKUP = '<img src=x onerror=errors.push(1)>"$report&amp;<!--<script>'
GREY = still_life(0)[..., 1:2].repeat(3, axis=2)


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    with browsers.start(request.param) as browser:
        yield browser


@pytest.fixture
def folder(tmp_path):
    """Names and capture times disagree."""
    for seconds, (name, kelvin) in enumerate((("m", 3000), (MARKUP, 3000), ("a", 7000))):
        shoot(tmp_path / f"in/{name}.dng", GREY, kelvin, seconds)
    Image.new("RGB", (9, 9)).save(tmp_path / "in/black.png")
    (tmp_path / f"in/z{MARKUP}.jpg").write_text("text")
    return tmp_path / "in"


def color_at(page, across=0.5):
    shown = page.screenshot("#stage")
    y, x = len(shown) // 2 + 40, round(across * shown.shape[1])
    return shown[y - 15 : y + 15, x - 15 : x + 15].mean(axis=(0, 1))


def cast_at(page, across=0.5):
    page.wait_for_pictures()
    return angular_error(color_at(page, across), np.ones(3))


def saved(page, folder):
    page.wait(lambda: "…" not in page.text("#saved"))
    entries = json.loads((folder / NAME).read_text())["photos"]
    return {entry["name"]: entry["decision"] for entry in entries if entry["decision"]}


def check_looking(page):
    """What a review and a report share."""
    page.wait(
        lambda: (
            page.texts(".tile .name") == ["m.dng", f"{MARKUP}.dng", "a.dng", "black.png", f"z{MARKUP}.jpg"]
        )
    )
    page.wait(lambda: page.texts("#filters small") == ["5", "1", "", "1", "0", "1"])
    page.press("f", Keys.SHIFT)
    assert page.texts(".tile .name") == [f"z{MARKUP}.jpg"] and "not a" in page.text(".reason")
    page.press("ff")
    assert page.texts(".tile .name") == ["black.png"]
    page.press("f")
    assert page.texts(".tile .name")[2:] == ["a.dng"]

    chart = page.find("#dots")  # the third of five places is in the middle, and the coolest light at the top
    page.actions().move_to_element_with_offset(chart, 30, -20).click().perform()
    assert page.text("#name") == "a.dng"
    page.press(Keys.HOME + Keys.ENTER)
    assert cast_at(page) < 2
    page.actions().key_down("b").perform()
    page.wait(lambda: cast_at(page) > 8)
    page.actions().key_up("b").perform()
    assert cast_at(page) < 2
    for key in "yd":
        page.press(key)
        assert cast_at(page, 0.4) > 8 and cast_at(page, 0.6) < 2
    page.actions().drag_and_drop_by_offset(page.find("#wipe"), 200, 0).perform()
    assert cast_at(page, 0.6) > 8
    page.press("d?")
    assert "Side by side" in page.find("#keys").text
    page.press(Keys.ESCAPE)


def test_a_report(browser, folder, tmp_path):
    for _ in range(2):  # a rerun corrects nothing, and still shows every photo
        result = run(
            "correct", folder, "-o", tmp_path / "out", "--series", "auto", "--report", tmp_path / "shoot.html"
        )
    assert "4 already done" in result.stderr
    assert str(tmp_path) not in (tmp_path / "shoot.html").read_text()
    page = Page(browser, (tmp_path / "shoot.html").as_uri())
    page.press(Keys.ENTER)
    assert page.find("#wipe").is_displayed()
    page.press("dg")
    check_looking(page)
    assert page.text("#verdict").endswith("In a group of\xa02.")
    assert page.run("return JSON.parse(report.textContent).photos.map((each) => each.group ?? 0)") == [
        1,
        2,
        0,
        1,
        0,
    ]
    assert (browser.title, page.texts("input, #write"), page.errors()) == ("Truewhite report", [], [])


def test_a_review_by_the_keyboard(browser, folder, tmp_path):
    with truewhite.review(folder, series="auto") as review:
        page = Page(browser, review.url)
        check_looking(page)
        page.press("z")
        page.wait_for_pictures("full")
        assert page.find("#after img").size == {"width": 256, "height": 256}
        plain = color_at(page)
        page.press("l")
        page.wait(lambda: abs(color_at(page) - plain).min() > 4)
        page.press("z" + "k" * 12 + "in")
        assert [saved(page, folder)["m.dng"][name] for name in ("warmth", "tint", "strength")] == [
            36,
            2,
            0.95,
        ]
        page.wait(lambda: color_at(page)[0] > 1.1 * color_at(page)[2])

        page.press("g", Keys.SHIFT)
        page.wait(lambda: len(saved(page, folder)) == 2)
        assert saved(page, folder)[f"{MARKUP}.dng"]["choice"] == "pasted"
        page.press("z", Keys.CONTROL)
        assert list(saved(page, folder)) == ["m.dng"]
        page.press("z", Keys.CONTROL, Keys.SHIFT)
        assert len(saved(page, folder)) == 2

        page.press("w" + Keys.LEFT + Keys.ENTER + "k")  # faster than the server
        assert [saved(page, folder)["m.dng"][name] for name in ("choice", "warmth")] == ["grey", 3]
        page.press("j")
        page.wait(lambda: cast_at(page) < 0.7)
        page.press(Keys.RIGHT + Keys.LEFT + "3" + Keys.RIGHT + "rsa" + "a")
        choices = {name: each["choice"] for name, each in saved(page, folder).items()}
        assert choices == {"m.dng": "alternative", f"{MARKUP}.dng": "as-shot", "a.dng": "automatic"}
        assert page.texts("#filters small")[4] == "2" and str(folder / NAME) in page.text("#saved")

        assert page.errors() == []
        page = Page(browser, review.url)
        page.wait_for_text("#name", "a.dng")  # a reload keeps the place
        assert page.find("#stage").is_displayed() and page.texts("#filters [aria-pressed=true]") == [
            "Changed most"
        ]
        page.press("o" + Keys.ENTER)
        page.wait_for_text("#outcome", "4 written, 1 failed")
        assert len(files_in(tmp_path / "in-corrected")) == 4 and page.errors() == []
        assert b'"look": "camera"' in (tmp_path / "in-corrected/m.tif").read_bytes()
    page.wait(page.find("#stopped").is_displayed)


def test_a_phone_and_a_second_tab(browser, tmp_path):
    colour = np.full((40, 60, 3), (0.5, 0.2, 0.1))
    (folder := tmp_path / "in").mkdir()
    for name in "ab":
        Image.fromarray(encoded(colour, space=ADOBE_RGB)).save(
            folder / f"{name}.png", icc_profile=icc.write_profile(ADOBE_RGB)
        )
    with truewhite.review(folder, method="as-shot") as review:
        page, first = Page(browser, review.url, PHONE), browser.current_window_handle
        page.wait(lambda: page.texts(".tile .figure") == ["Unchanged"] * 2)
        page.find("#photo-0").click()
        page.wait_for_pictures("large")
        assert (
            difference(decoded(np.rint(color_at(page)).astype(np.uint8)), colour[0, 0]) < 0.5
        )  # it is managed
        too_wide = """return [...document.querySelectorAll("#actions *, #toolbar *, #panel *")]
            .filter((each) => each.getBoundingClientRect().right > innerWidth)"""
        assert page.run(too_wide) == []
        page.click("pick-grey")
        page.find("#stage").click()
        assert saved(page, folder)["a.png"]["choice"] == "grey"
        page.wait(lambda: cast_at(page) < 1)

        browser.switch_to.new_window("tab")
        second = Page(browser, review.url, LAPTOP)
        second.wait(lambda: second.texts("#photo-0 .badge") == ["Edited"])
        second.find("#photo-1").click()
        second.actions().drag_and_drop_by_offset(second.find("#warmth"), -40, 0).perform()
        assert saved(second, folder)["b.png"]["warmth"] < -30
        browser.close()
        browser.switch_to.window(first)
        page.wait_for_text("#summary", "2 decided")
        page.click("undo")
        assert list(saved(page, folder)) == ["b.png"] and page.errors() == []


def test_two_lights_and_a_faded_print(browser, tmp_path):
    (folder := tmp_path / "in").mkdir()
    Image.open(TWO_LIGHTS).save(folder / "a.png")
    Image.fromarray(encoded(lit_by_two(GREY, from_the_right(GREY.shape, 0.03)))).save(folder / "b.png")
    Image.open(PRINT).save(folder / "c.png")
    with truewhite.review(folder) as review:
        page = Page(browser, review.url)
        page.wait_for_text("#verdict", "It seems to have two lights.")
        page.press(Keys.ENTER)
        page.wait_for_text("#alternatives", "Two lights")
        page.press("3" + Keys.RIGHT)
        page.wait(lambda: saved(page, folder)["a.png"]["shares"])

        page.wait_for_pictures("large")
        page.press("w", Keys.SHIFT)
        for across in (-200, 200):
            page.actions().move_to_element_with_offset(page.find("#stage"), across, 0).click().perform()
        page.wait(lambda: saved(page, folder).get("b.png", {}).get("shares"))
        page.wait(lambda: max(cast_at(page, 0.33), cast_at(page, 0.67)) < 1)

        page.press(Keys.RIGHT + "p")
        page.wait_for_text("#verdict", "Restored as a faded print")
        assert page.errors() == []
    for result in truewhite.correct(folder, tmp_path / "out"):
        wanted = {"a.png": {"mixed_light": True}, "c.png": {"faded": True}}.get(result.path.name)
        right = decoded(truewhite.correct(result.path, decisions=False, **wanted)) if wanted else GREY
        assert difference(decoded(truewhite.read(result.output).pixels), right) < (0.5 if wanted else 2)
    assert {each.status for each in truewhite.write_sidecars(folder, "darktable")} == {"skipped"}
