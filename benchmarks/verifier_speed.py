"""The learned verifier's speed and memory, and how its time grows with a record and a text."""

import resource
import time
from collections.abc import Sequence

from benchmarks import harness
from benchmarks import verifier_sets as sets
from cdec.process import tune_process
from cdec.records import Record, records_from_objects
from cdec.verify.auditing import audit_all
from cdec.verify.loading import LEARNED, load_verifier
from cdec.verify.verifier import Verifier


def seconds(verifier: Verifier, pairs: Sequence[tuple[Record, str]]) -> float:
    started = time.perf_counter()
    list(audit_all(verifier, pairs))
    return time.perf_counter() - started


def sample(names: Sequence[str], each: int) -> list[tuple[Record, str]]:
    return [
        (item.record, item.text)
        for items in map(sets.read_items, names)
        for item in items[:: len(items) // each][:each]
    ]


def stock(items: int, sentences: int) -> list[tuple[Record, str]]:
    parts = [{"part": f"bolt{i}", "mass": f"{i + 5} g"} for i in range(items)]
    (record,) = records_from_objects([{"name": "Depot", "stock": parts}])
    return [(record, " ".join(f"The bolt{i} weighs {i + 5} g." for i in range(sentences)))]


def main() -> None:
    tune_process()
    verifier = load_verifier(LEARNED)
    seconds(verifier, sample(sets.SUBJECTS, 1))  # loads the tables of places and units
    kinds = {
        "short_texts_for_small_records": sample(["webnlg", "viggo"], 60),
        "sentences_for_infoboxes": sample(["infotabs"], 80),
        "paragraphs": sample(sets.SUBJECTS, 6),
    }
    figures = {f"{kind}_a_second": len(p) / seconds(verifier, p) for kind, p in kinds.items()}
    figures["peak_gb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    sizes = {"small": (400, 20), "tenfold_record": (4000, 20), "tenfold_text": (400, 200)}
    growth = {name: seconds(verifier, stock(*size)) for name, size in sizes.items()}
    harness.record("verifier-speed", figures | {"seconds": growth})


if __name__ == "__main__":
    main()
