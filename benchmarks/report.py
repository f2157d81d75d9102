"""How long a report takes to open in Chromium."""

import shutil
import sys
from pathlib import Path
from statistics import median

import harness
from playwright.sync_api import sync_playwright

REPEATS = 5
# Resolves once a frame with the profiles in it has been painted.
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def main() -> None:
    options = harness.options(__doc__)
    options.add_argument("report", type=Path, nargs="?", default=Path("out/weps2/report.html"))
    report = options.parse_args().report
    if not report.is_file():
        sys.exit(f"There is no {report}. `make evaluate CORPUS=weps2` writes it.")
    chromium = shutil.which("chromium") or sys.exit("This needs chromium on the PATH.")
    seconds, cpu_seconds = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        for _ in range(REPEATS):
            page = browser.new_page()
            tools = page.context.new_cdp_session(page)
            tools.send("Performance.enable")
            page.goto(report.resolve().as_uri())
            seconds.append(page.evaluate(PAINTED) / 1000)
            metrics = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
            cpu_seconds.append(metrics["ProcessTime"])
            page.close()
    print(
        f"{report.stat().st_size / 1e6:.1f} MB, painted after {median(seconds):.2f} s "
        f"({median(cpu_seconds):.2f} CPU s in the page's process); medians of {REPEATS}"
    )


if __name__ == "__main__":
    main()
