"""Time the readers: python benchmarks/bench_read.py RESULTS.csv [MORE FILES OR FOLDERS]

The first file is also read cut to three rows, and repeated to 500,000.
"""

import sys
import tempfile
import timeit
from itertools import cycle, islice
from pathlib import Path

from formbook.data.readers import read_matches


def report(label: str, source: Path) -> None:
    rows = sum(table.height for table in read_matches(source))
    best = min(timeit.repeat(lambda: read_matches(source), number=1, repeat=5))
    print(f"{label:<20} {rows:>9,} rows {best * 1000:>8.1f} ms")


def main(sources: list[Path]) -> None:
    for source in sources:
        report(source.name, source)
    header, *lines = sources[0].read_bytes().splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as folder:
        for label, rows in (("cut", 3), ("repeated", 500_000)):
            path = Path(folder, "results.csv")
            path.write_bytes(header + b"".join(islice(cycle(lines), rows)))
            report(label, path)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main([Path(name) for name in sys.argv[1:]])
