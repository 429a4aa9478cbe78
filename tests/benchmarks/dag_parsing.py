"""Times the DAG file on many specs, in a new process: python tests/benchmarks/dag_parsing.py [SPECS]"""

import os
import sys
import tempfile
import time
from pathlib import Path

HEAVY = {"duckdb", "pyarrow", "scrapy", "playwright", "sklearn", "pycrfsuite"}
SPEC = """\
name: site_{0}
schedule: "{1} 6 * * *"
fetch:
  http: {{start: "https://site{0}.example/catalogue/", next: auto}}
fields:
  title: {{examples: [Dune, Emma], required: true}}
  price: {{examples: ["£9.99"], type: money}}
publish: {{mode: merge, key: [title]}}
"""


def main(count):
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(AIRFLOW_HOME=home, AIRFLOW__LOGGING__LOGGING_LEVEL="WARNING")
        dags = Path(home, "dags")
        (dags / "sites").mkdir(parents=True)
        for name in ("sites.py", ".airflowignore", "sites/_defaults.yaml"):
            (dags / name).write_bytes((Path(__file__).parents[2] / "dags" / name).read_bytes())
        for number in range(count):
            (dags / "sites" / f"site_{number}.yaml").write_text(SPEC.format(number, number % 60), "utf-8")

        # Airflow's DAG processor has these loaded before it forks to parse a file.
        from airflow.dag_processing.dagbag import DagBag
        from airflow.serialization.serialized_objects import DagSerialization

        before = set(sys.modules)
        bag = timed(f"parse {count} specs, with untemplate's imports", lambda: DagBag(dags))
        assert len(bag.dags) == count and not any("broken" in dag.tags for dag in bag.dags.values())
        print("heavy imports:", ", ".join(HEAVY & set(sys.modules) - before) or "none")
        timed("Airflow serializes them", lambda: [DagSerialization.to_dict(dag) for dag in bag.dags.values()])
        os.environ["_AIRFLOW_PARSING_CONTEXT_DAG_ID"] = "untemplate_site_0"
        timed("parse for one task, imports aside", lambda: DagBag(dags))


def timed(what, work):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    print(f"{what}: {time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s of CPU)")
    return result


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
