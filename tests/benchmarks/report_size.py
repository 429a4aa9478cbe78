"""The report on many sites with long histories: python -m tests.benchmarks.report_size [SITES] [RUNS]

The demo's shop is run again and again, with a redesign half-way, and its folders are then copied for the other sites.
It gives the file's size, the CPU time to write it, and that of Chromium's main thread to open it (median of 5).
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

import untemplate
from examples.demo import shop
from tests.report.viewer import DESK, FLAGS, report

# Until the frame after the one in which it is there.
OPENED = """async ([place, selector]) => {
  const frame = () => new Promise(requestAnimationFrame);
  location.hash = place;
  do await frame(); while (!document.querySelector(selector) || document.querySelector("[aria-busy]"));
  await frame();
}"""
VIEWS = {"a table, with its page": ["#/shop_1", ".grid"], "its runs": ["#/shop_1/_runs", ".runs"]}


def fill(home, sites, runs):
    designs = [shop.catalogue(shop.books(1)), shop.catalogue(shop.books(4), "table")]
    for number in range(runs):
        if number in (0, runs // 2):
            shop.save(designs[number > 0], home / "pages")
        untemplate.run({"name": "shop_0", "fetch": {"files": str(home / "pages")}}, home, workers=1)
    for folder in list(home.glob("*/shop_0")):
        for number in range(1, sites):
            shutil.copytree(folder, folder.with_name(f"shop_{number}"))


def opening_times(browser, file):
    with browser.new_context(**DESK) as context:
        page = context.new_page()
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent():
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        page.goto(file.as_uri())
        times = {"the overview": spent()}
        for name, view in VIEWS.items():
            before = spent()
            page.evaluate(OPENED, view)
            times[name] = spent() - before
        return times


def main(sites=50, runs=365):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        fill(Path(folder), sites, runs)
        began = time.process_time()
        file = report(Path(folder))
        print(f"{file.stat().st_size / 1e6:.2f} MB, written in {time.process_time() - began:.1f} s of CPU")
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        tries = [opening_times(browser, file) for _ in range(5)]
        for name in tries[0]:
            print(f"{name}: {median(each[name] for each in tries):.0f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
