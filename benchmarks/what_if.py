"""Time the what-if page's first answer in Chromium, on a processor slowed four times.

    python benchmarks/what_if.py

Chromium can slow only a page's own thread, and not its worker. So the figure is four times the
processor time of all the page's threads, as if they shared one slow core. It exits with 1 if a pick
waits more than a second.
"""

import logging
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import formbook as fb

SLOWER, AIM = 4, 1000
DAYS = {
    "asian-cup-2027": "2027-01-02",
    "world-cup-2026": "2026-06-11",
    "champions-league-2026-27": "2026-09-08",
    "premier-league-2026-27": "2026-08-21",
}
IDS = "formbookWhatIf.competition.matches.filter((m) => m.id && !m.score).map((m) => m.id)"
# Once `last` is set, the worker is stopped at its next answer, so that no refining is counted.
WATCH = """window.Worker = class extends Worker {
    constructor(address) {
        super(address);
        this.addEventListener("message", () => {
            if (!window.last) return;
            this.terminate();
            requestAnimationFrame(() => console.log("answered"));
        });
    }
};"""
PICK = """window.last = true; document.querySelector(".fixture [aria-pressed=false]").click()"""


def wait(browser, address, picking):
    """Milliseconds to the first answer: from opening an address, or else from one more pick."""
    session = browser.new_browser_cdp_session()

    def used():
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        return {each["id"]: each["cpuTime"] for each in processes if each["type"] == "renderer"}

    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        context.set_default_timeout(300_000)
        context.add_init_script(WATCH + "window.last = true;" * (not picking))
        page = context.new_page()
        if picking:
            page.goto(address)
            page.wait_for_selector("#answer[aria-busy=false]")
        before = used()
        with page.expect_console_message():
            page.evaluate(PICK) if picking else page.goto(address)
        return 1000 * SLOWER * max(now - before.get(key, 0) for key, now in used().items())


def main():
    logging.disable()
    print("| Competition | Picks in the link | Opening it, ms | One more pick, ms |")
    print("|---|---:|---:|---:|")
    longest = 0
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, day in DAYS.items():
            fb.publish(name, folder, as_of=day, sims=1000, audit=False)
            address = Path(folder, name, "what-if.html").as_uri()
            with browser.new_context() as context:
                (page := context.new_page()).goto(address)
                ids = page.evaluate(IDS)
            for count in (10, len(ids)):
                picks = "&".join(f"{each}={'hda'[k % 3]}" for k, each in enumerate(ids[:count]))
                opening, picking = (wait(browser, f"{address}#{picks}", p) for p in (False, True))
                print(f"| `{name}` | {count} | {opening:.0f} | {picking:.0f} |", flush=True)
                longest = max(longest, picking)
    sys.exit(longest > AIM)


if __name__ == "__main__":
    main()
