"""How quick the review page is in Chromium: python -m benchmarks.page [--records 10000]"""

import argparse
import os
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from cdec.records import Record
from cdec.review.page import write_page

from .harness import record

FIELDS, WORDS = 12, 26  # WikiBio's averages
SYSTEMS = ("first", "second")
# For each action: the control, its event, and the values that it takes in turn.
ACTIONS = {
    "search": ("search", "input", ["w1", "w12", "w123", "w12", ""]),
    "sort worst first": ("order", "change", ["worst", "0", "1", "worst", "0"]),
    "move the threshold": ("threshold", "input", ["0.1", "0.2", "0.3", "0.4", "0.5"]),
    "next page": ("next", "click", [""] * 5),
}
# A task queued from an animation frame runs once that frame is painted.
PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
ACT = f"""async ([id, type, value]) => {{
  const start = performance.now();
  Object.assign(document.getElementById(id), {{ value }}).dispatchEvent(new Event(type));
  {PAINTED}
  return performance.now() - start;
}}"""
DECIDE = f"""async (number) => {{
  const start = performance.now();
  document.querySelectorAll("button.approved")[number].click();
  {PAINTED}
  return performance.now() - start;
}}"""


def rows(count: int) -> Iterator[tuple[Record, list[dict[str, Any]]]]:
    chance = random.Random(1)
    for i in range(count):
        values = [[f"w{chance.randrange(50_000)}" for _ in range(3)] for _ in range(FIELDS)]
        fields = tuple((f"field_{n}", " ".join(value)) for n, value in enumerate(values))
        yield Record(i, fields), [line(values, chance) for _ in SYSTEMS]


def line(values: list[list[str]], chance: random.Random) -> dict[str, Any]:
    tokens: list[dict[str, Any]] = []
    for _ in range(WORDS):
        field, index, confidence = chance.randrange(FIELDS), chance.randrange(3), chance.random()
        tokens.append(
            {"token": values[field][index], "confidence": confidence, "deleted": confidence < 0.02}
            | {"source": {"field": f"field_{field}", "index": index, "position": field}}
            | {name: chance.random() for name in ("probability", "attention", "base_probability")}
        )
    return {"text": " ".join(t["token"] for t in tokens if not t["deleted"]), "tokens": tokens}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=10_000)
    count = parser.parse_args().records
    found = os.environ.get("CDEC_BROWSER") or shutil.which("chromium")
    if not found:
        parser.error("install chromium, or set CDEC_BROWSER to Chrome's path")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path, made = Path(folder, "page.html"), list(rows(count))
        start = time.perf_counter()
        with path.open("w", encoding="ascii") as out:
            write_page(out, made, SYSTEMS, title="Benchmark", threshold=0.02)
        seconds = {"write": time.perf_counter() - start}
        page = playwright.chromium.launch(executable_path=found).new_page()
        page.goto(path.as_uri())
        opened = page.evaluate(f"async () => {{ {PAINTED} return performance.now(); }}")
        seconds["open"] = opened / 1000
        for name, (control, event, values) in ACTIONS.items():
            times = [page.evaluate(ACT, [control, event, value]) for value in values]
            seconds[name] = statistics.median(times) / 1000
        seconds["decide"] = statistics.median(page.evaluate(DECIDE, n) for n in range(5)) / 1000
        start = time.perf_counter()
        with page.expect_download() as download:
            page.click("#export")
        exported = download.value.path()
        seconds["export"] = time.perf_counter() - start
        sizes = {"page": path.stat().st_size / 1e6, "export": exported.stat().st_size / 1e6}
        record("page", {"records": count, "seconds": seconds, "megabytes": sizes})


if __name__ == "__main__":
    main()
