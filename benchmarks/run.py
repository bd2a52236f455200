"""Run the named benchmarks, or all of them, and write their tables into the docs.

Run nothing else meanwhile.
"""

import importlib
import os
import re
import sys
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
# Each benchmark's module, and the page that shows its table.
BENCHMARKS = {
    "whole": ("whole", "performance.md"),
    "bertopic": ("whole", "performance.md"),
    "lda_large": ("lda", "performance.md"),
    "grid": ("lda", "performance.md"),
    "families": ("families", "performance.md"),
    "family_ranks": ("families", "comparison.md"),
    "stages": ("stages", "performance.md"),
    "scale": ("scale", "performance.md"),
    "effects_groups": ("effects", "findings.md"),
    "effects_trends": ("effects", "findings.md"),
    "effects_addresses": ("effects", "findings.md"),
    "core_replication": ("core", "core-topics.md"),
    "core_peers": ("core", "core-topics.md"),
    "core_planted": ("core", "core-topics.md"),
    "core_ratings": ("core", "core-topics.md"),
    "planted_k": ("planted_k", "methods.md"),
}


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() or abs(value) >= 1000 else f"{value:.3g}"
    return str(value)


def main(names: list[str]) -> None:
    if unknown := set(names) - BENCHMARKS.keys():
        sys.exit(f"There is no benchmark {unknown.pop()}. Choose from: {', '.join(BENCHMARKS)}.")
    os.environ |= {"RAYON_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
    from threadpoolctl import threadpool_limits

    for name in names or BENCHMARKS:
        module, page = BENCHMARKS[name]
        measure = getattr(importlib.import_module(module), name)
        with threadpool_limits(1):
            rows = measure()
        lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(map(cell, row.values())) for row in rows)]
        table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        print(table, flush=True)
        text = (DOCS / page).read_text("utf-8")
        (DOCS / page).write_text(
            re.sub(rf"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", table, text, count=1), "utf-8"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
