import io
import shutil

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver import Keys

import truewhite
from tests.helpers import run, still_life
from tests.shoots import shoot
from truewhite.batch.shoots import report
from truewhite.color.difference import angular_error

MARKUP = "<img src=x onerror=document.title='broken'>\"$charts&amp;<!--"


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromedriver"):
        pytest.skip("Chromium and its driver are not installed")
    options = webdriver.ChromeOptions()
    for argument in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1400,1200"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def texts(browser, selector):
    return [
        element.get_property("textContent") for element in browser.find_elements("css selector", selector)
    ]


def test_the_page_in_a_browser(tmp_path, browser):
    grey = still_life(0)[..., 1:2].repeat(3, axis=2)
    for name, picture, kelvin in (("a", grey, 3000), (MARKUP, grey, 3000), ("z", grey, 7000)):
        shoot(tmp_path / f"in/{name}.dng", picture, kelvin)
    Image.new("RGB", (9, 9)).save(tmp_path / "in/black.png")
    (tmp_path / f"in/z{MARKUP}.jpg").write_text("text")
    page = tmp_path / "shoot.html"
    for _ in range(2):  # a rerun corrects nothing, and still shows every photo
        result = run("correct", tmp_path / "in", "-o", tmp_path / "out", "--series", "auto", "--report", page)
    assert "4 already done" in result.stderr
    assert str(tmp_path) not in page.read_text()

    browser.get(page.as_uri())
    assert (browser.title, browser.get_log("browser")) == ("Truewhite report", [])
    assert texts(browser, "section h2") == ["Failed 1", "Worth a look 1", "Group 1 2", "Group 2 1"]
    assert texts(browser, "figcaption b") == [
        f"z{MARKUP}.jpg",
        "black.png",
        f"{MARKUP}.dng",
        "a.dng",
        "z.dng",
    ]

    browser.find_elements("css selector", "circle")[1].click()
    assert texts(browser, ":target b") == ["a.dng"]
    pair, casts = browser.find_element("css selector", ":target .pair"), []
    for key in (Keys.END, Keys.HOME):
        pair.find_element("tag name", "input").send_keys(key)
        shown = np.array(Image.open(io.BytesIO(pair.screenshot_as_png)).convert("RGB"))
        casts.append(angular_error(shown[60:180, 100:200].mean(axis=(0, 1)), np.ones(3)))
    assert casts[0] > 8
    assert casts[1] < 2


def test_only_a_report_is_replaced(tmp_path, monkeypatch):
    photo = shoot(tmp_path / "a.dng", still_life(0), 4000)
    (tmp_path / "mine.html").write_text("mine")
    for name in ("a.dng", "mine.html"):
        with pytest.raises(truewhite.UsageError):
            truewhite.correct(photo, tmp_path / "out", report=tmp_path / name, overwrite=True)
    monkeypatch.setattr(report, "MAX_PHOTOS", 0)
    with pytest.raises(truewhite.UsageError, match="at most"):
        truewhite.estimate_files(photo, report=tmp_path / "new.html")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.dng", "mine.html"]


def test_messages_on_the_page_name_no_folders(tmp_path):
    client = tmp_path / "Private client (2027)"
    for name in "abc":
        client.mkdir(exist_ok=True)
        shoot(client / f"in/{name}.dng", still_life(0), 4000)
    (table := client / "lights.csv").write_text("path,temperature,tint\nc.dng,warm,0\n")
    truewhite.correct(client / "in/a.dng", client / "my out", exposure=1)
    (client / "my out/b.tif").write_text("text")
    truewhite.correct(client / "in", client / "my out", table=table, report=tmp_path / "shoot.html")
    page = (tmp_path / "shoot.html").read_text()
    assert all(words in page for words in (" a.tif was made with", " b.tif exists", " lights.csv"))
    assert not any(folder in page for folder in (tmp_path.name, "Private", "2027)", "my out"))
