"""Time the what-if page's first answer in Chromium, on a processor slowed four times.

    python benchmarks/what_if.py

Chromium slows only a page's own thread, so the worker's time is counted four times over. It exits
with 1 if a pick waits more than a second.
"""

import logging
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import formbook as fb

SLOWER, AIM, REPEATS = 4, 1000, 3
DAYS = {
    "asian-cup-2027": "2027-01-02",
    "world-cup-2026": "2026-06-11",
    "champions-league-2026-27": "2026-09-08",
    "premier-league-2026-27": "2026-08-21",
}
IDS = "formbookWhatIf.competition.matches.filter((m) => m.id && !m.score).map((m) => m.id)"
# A mark has the time of each first answer, and the worker's share of it.
ANSWERS = "performance.getEntriesByName('answered').map((mark) => [mark.startTime, mark.detail])"
PICK = """() => {
    const began = performance.now();
    document.querySelector(".fixture [aria-pressed=false]").click();
    return began;
}"""


def waits(browser, address):
    """Milliseconds from opening an address to its answer, and from one more pick to the next."""
    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        page = context.new_page()
        context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": SLOWER})
        page.goto(address)
        page.wait_for_selector("#answer[aria-busy=false]")
        began = page.evaluate(PICK)
        page.wait_for_function(f"{ANSWERS}.length === 2")
        marks = zip((0, began), page.evaluate(ANSWERS), strict=True)
        return [at - start + (SLOWER - 1) * worker for start, (at, worker) in marks]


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
                runs = [waits(browser, f"{address}#{picks}") for _ in range(REPEATS)]
                opening, picking = map(min, zip(*runs, strict=True))
                print(f"| `{name}` | {count} | {opening:.0f} | {picking:.0f} |", flush=True)
                longest = max(longest, picking)
    sys.exit(longest > AIM)


if __name__ == "__main__":
    main()
