"""A lesson of 20 scenes as a web page: the time to write it, its size, and the time that Chromium takes to open it."""

import tempfile
from pathlib import Path
from time import process_time

import rlsim
from benchmarks.measuring import heading, judged, row, within
from tests.drawing.web.browser import Browser

LESSON = "markov-decision-processes"
# Runs in the page before its own script, and notes when the first picture has been painted.
STOPWATCH = """new MutationObserver((_, observer) => {
  if (!document.querySelector("#boards figure")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.opened = performance.now())));
}).observe(document, { childList: true, subtree: true });"""


def opening_seconds(browser, path):
    browser.open(path)
    browser.wait(lambda: browser.execute_script("return window.opened"))
    return browser.execute_script("return window.opened") / 1000


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lesson.html")
        rlsim.render(LESSON, path.with_suffix(".pdf"))  # which compiles the kernels
        began = process_time()
        rlsim.render(LESSON, path)
        heading("A lesson of 20 scenes as a web page", "What", "Measured", "Target")
        within("Write it (CPU time)", process_time() - began, 30)
        row("Size", f"{path.stat().st_size / 1e6:.1f} MB", judged("10 MB", path.stat().st_size <= 10e6))
        with Browser() as browser:
            browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": STOPWATCH})
            within("Open it, the best of five", min(opening_seconds(browser, path) for _ in range(5)), 1)


if __name__ == "__main__":
    main()
