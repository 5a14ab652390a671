"""Opens a page in headless Chromium, and reads the recording in a page without one."""

import base64
import gzip
import json
import os
import re
import shutil

from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

CHROMIUM, DRIVER = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
DESKTOP, PHONE = (1280, 720), (375, 740)
_QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"


def recorded_scenes(html):
    return [json.loads(gzip.decompress(base64.b64decode(each))) for each in re.findall(r'class="scene">(.*?)<', html)]


def picture_words(scene, number):
    svg = "".join(scene["shapes"][shape] for shape in scene["pictures"][number])
    return re.findall(r"<text[^>]*>([^<]*)<", svg)


class Browser(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = CHROMIUM
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom Chromium will not start in its sandbox
        for flag in ("headless", *_QUIET.split(), *(["no-sandbox"] if is_root else [])):
            options.add_argument(f"--{flag}")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        super().__init__(options, webdriver.ChromeService(DRIVER))

    def open(self, path, size=DESKTOP, scene=1, scheme="light"):
        preference = {"name": "prefers-color-scheme", "value": scheme}
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [preference]})
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": size == PHONE}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.get("about:blank")
        self.requests()
        self.get(f"{path.as_uri()}#{scene}")
        self.wait(lambda: "JavaScript" not in self.execute_script("return document.body.innerText"))

    def wait(self, condition):
        WebDriverWait(self, 30, 0.02).until(lambda _: condition())

    def one(self, selector):
        return self.find_element("css selector", selector)

    def all(self, selector):
        return self.find_elements("css selector", selector)

    def press(self, *keys):
        webdriver.ActionChains(self, 0).send_keys(*keys).perform()

    def board_words(self):
        script = "return [...arguments[0].shadowRoot.querySelectorAll('text')].map(each => each.textContent)"
        return self.execute_script(script, self.one("#boards [role=img]"))

    def requests(self):
        """The addresses that it has asked for since the last call."""
        events = (json.loads(entry["message"])["message"] for entry in self.get_log("performance"))
        return [each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"]
