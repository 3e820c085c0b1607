"""Time and memory of `--group-by`, on a shop's export of the usual size and of ten times that."""

import csv
import random
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import harness
from cdec.records import ReadOptions, read_records

PRODUCTS = (5_000, 50_000)
SIZES = ("S", "M", "L", "XL")
HEADER = ("Handle", "Title", "Body (HTML)", "Option1 Name", "Option1 Value", "SKU", "Price")


def rows(products: int) -> Iterator[list[object]]:
    """Each product's rows lie far apart, which is the hardest order to join."""
    for size in SIZES:
        for n in random.Random(size).sample(range(products), products):
            own = [f"Coat {n}", f"<p>Coat {n} is warm.</p>" * 10, "Size"]
            yield [f"coat-{n}", *(own if size == SIZES[0] else [""] * 3), size, f"{n}-{size}", n]


def read(path: Path) -> dict[str, float]:
    started = time.process_time()
    records = sum(1 for _ in read_records(path, ReadOptions(group_by="Handle")))
    return {
        "records": records,
        "cpu seconds": time.process_time() - started,
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }


def main() -> None:
    figures = {}
    with TemporaryDirectory() as folder:
        path = Path(folder, "export.csv")
        for products in PRODUCTS:
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(HEADER)
                writer.writerows(rows(products))
            with ProcessPoolExecutor(1) as process:  # so that each size has its own peak
                figures[f"{products * len(SIZES)} rows"] = process.submit(read, path).result()
    harness.record("grouping", figures)


if __name__ == "__main__":
    main()
