"""What a run and a query cost after many runs: python -m tests.benchmarks.history [RUNS]

A shop of 60 records is run again and again in each mode, with one price changed each time. At each checkpoint it gives
the median CPU time of the last 9 runs and their queries, and the mean of all runs since the last checkpoint, which
includes compaction. A query opens a connection and reads one view. Freed files are deleted at once, not after a day.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from tests.pipeline.shop import Shop, stock
from untemplate.storage import trash

MODES = {"replace": {}, "append": {"mode": "append"}, "merge": {"mode": "merge", "key": "sku"}}
QUERIES = {"records": "SELECT sum(price) FROM shop.records", "history": "SELECT sum(price) FROM shop.records_history"}
LAST = 9


def cpu_ms(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - began)


def main(count):
    trash.GRACE = 0
    for mode, publish in MODES.items():
        with tempfile.TemporaryDirectory() as folder:
            shop, runs = Shop(Path(folder), publish=publish), []
            for number in range(1, count + 1):
                pages = stock(1, each=60)
                pages[0][0] = ("mug-0-0", f"${5 + number % 50}.25")
                runs.append(cpu_ms(shop.publish, *pages))
                if number in (count // 100 * 2, count // 10, count):
                    queries = {
                        name: median(cpu_ms(shop.sql, sql) for _ in range(LAST)) for name, sql in QUERIES.items()
                    }
                    files = sum(path.is_file() for path in shop.home.glob("warehouse/shop/data/**/*"))
                    print(
                        f"{mode:8}{number:5} runs: run {median(runs[-LAST:]):4.0f} ms (mean {mean(runs[1:]):4.0f}),",
                        *(f"{name} {ms:4.0f} ms," for name, ms in queries.items()),
                        f"{files} data files",
                        flush=True,
                    )
                    runs = []


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
