"""Real browsers, for the tests, the benchmark and the manual's pictures."""

import io
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from tests.editors import HOSTS

LAPTOP, PHONE = (1440, 800), (390, 760)
_FIREFOX = HOSTS / "firefox/bin"


def start(name):
    """A headless "chromium" or "firefox". Where TRUEWHITE_HOSTS is set, as in CI, both must be there."""
    driver = (
        shutil.which("chromedriver") if name == "chromium" else shutil.which("geckodriver", path=_FIREFOX)
    )
    if not driver:
        (pytest.fail if "TRUEWHITE_HOSTS" in os.environ else pytest.skip)(
            f"{name} and its driver are not installed"
        )
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        options.binary_location, options.enable_bidi = str(_FIREFOX / "FirefoxApp/firefox"), True
        service = webdriver.FirefoxService(driver)
        service.send_remote_shutdown_command = lambda: (
            None
        )  # geckodriver has none, and Selenium leaks its refusal
        return webdriver.Firefox(options, service)
    options = webdriver.ChromeOptions()
    for argument in ("--headless", "--disable-dev-shm-usage", "--disable-component-update", "--disable-gpu"):
        options.add_argument(argument)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


class Page:
    """Our page in one of them."""

    def __init__(self, browser, url, size=LAPTOP):
        self.browser = browser
        self.resize(size)
        browser.get(url)
        self.run(
            "window.errors = []; onerror = onunhandledrejection = (e) => errors.push(String(e.reason ?? e))"
        )

    def resize(self, size):
        """A window cannot be as narrow as a phone, so the viewport is set."""
        viewport = dict(zip(("width", "height"), size, strict=True))
        if self.browser.name == "firefox":
            self.browser.browsing_context.set_viewport(
                context=self.browser.current_window_handle, viewport=viewport
            )
        else:
            metrics = viewport | {"deviceScaleFactor": 1, "mobile": False}
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        """In the order in which they lie on the page."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .map((each) => [each.getBoundingClientRect(), each.textContent])
            .sort(([a], [b]) => a.y - b.y || a.x - b.x).map(([, text]) => text)"""
        return self.run(script, selector)

    def text(self, selector):
        return self.run("return document.querySelector(arguments[0]).textContent", selector)

    def click(self, command):
        self.find(f"[data-command={command}]").click()

    def actions(self):
        return webdriver.ActionChains(self.browser, duration=0)

    def press(self, keys, *modifiers):
        actions = self.actions()
        for modifier in modifiers:
            actions.key_down(modifier)
        actions.send_keys(keys)
        for modifier in modifiers:
            actions.key_up(modifier)
        actions.perform()

    def wait(self, condition, seconds=60):
        return WebDriverWait(self.browser, seconds, 0.03).until(lambda _: condition())

    def wait_for_text(self, selector, words):
        self.wait(lambda: words in self.text(selector))

    def wait_for_pictures(self, size=None):
        """Until all have loaded, and the large ones in sight have this size."""
        script = """const size = arguments[0];
            const inSight = [...document.images].filter((each) => each.checkVisibility());
            const large = inSight.filter((each) => each.closest(".pane"));
            return inSight.length > 0 && inSight.every((each) => each.complete && each.naturalWidth)
                && (!size || (large.length > 0 && large.every((each) => each.src.includes(size))))"""
        self.wait(lambda: self.run(script, size and f"%22{size}%22"))

    def screenshot(self, selector=None):
        png = self.find(selector).screenshot_as_png if selector else self.browser.get_screenshot_as_png()
        return np.array(Image.open(io.BytesIO(png)).convert("RGB"))

    def errors(self):
        logged = self.browser.get_log("browser") if self.browser.name == "chrome" else []
        return self.run("return errors") + [each["message"] for each in logged if each["source"] != "network"]
