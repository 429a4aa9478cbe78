import email
import email.policy
import json
import re
import shutil
import socketserver
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from textwrap import dedent

import pytest

import untemplate
from tests.airflow import driver
from tests.airflow.instance import ROOT
from tests.crawling.server import Reply, Server
from tests.pipeline.shop import FIELDS, page, rows, stock
from untemplate.model.errors import SpecError
from untemplate.spec.load import load_spec

pytestmark = pytest.mark.xdist_group("airflow")

NOON = datetime(2026, 1, 5, 12, tzinfo=UTC)


def crawl(server, **options):
    return {"http": {"start": f"{server.url}/1", "next": "auto", "delay": 0, "retries": 0, **options}}


def listing(number, last):
    following = f"<a rel=next href=/{number + 1}>Next</a>" if number < last else ""
    return page(stock(last)[number - 1]).replace("</main>", f"{following}</main>")


def test_the_repositorys_dags_publish_the_rows_that_one_process_does(airflow, tmp_path):
    shutil.rmtree(airflow.dags)
    shutil.copytree(ROOT / "dags", airflow.dags)
    names = {load_spec(path).name for path in airflow.sites.glob("[!_]*.yaml")}
    assert airflow.evaluate("{name for name in dags if 'broken' not in dags[name].tags}") == {
        f"untemplate_{name}" for name in names
    }
    run = airflow.run("untemplate_bookshop")
    assert run.state == "success", run.errors
    alone = untemplate.run(airflow.sites / "bookshop.yaml", tmp_path, workers=1)
    assert rows(airflow.home, "bookshop") == rows(tmp_path, "bookshop") != []
    assert run.events["bookshop.records"]["rows"] == alone.rows["records"]


def test_the_manuals_examples_run(airflow):
    shutil.copytree(ROOT / "dags" / "sites", airflow.sites, dirs_exist_ok=True)
    manual = (ROOT / "docs" / "airflow.md").read_text().replace("/data/sites", str(airflow.home))
    for keys in re.findall(r"```yaml\n(.*?)```", manual, re.S):
        (path := airflow.home / "example.yaml").write_text(
            f"name: a\n{'' if 'fetch:' in keys else 'fetch: {files: a}'}\n{keys}"
        )
        assert load_spec(path).airflow.model_fields_set
    airflow.dag_file("".join(code for code in re.findall(r"```python\n(.*?)```", manual, re.S) if "import" in code))
    run = airflow.run("books")
    assert (run.state, run.events.keys()) == ("success", {"bookshop.records", "book_pages.records"}), run.errors
    assert airflow.run("book_count").xcoms == {"count": run.events["bookshop.records"]["rows"]}


def test_airflow_lists_the_provider_and_leaves_the_plugins_folder_alone(airflow):
    providers, plugin_errors = airflow.call(driver.providers)
    assert "untemplate" in providers
    assert not plugin_errors


def test_a_run_maps_over_batches_and_clearing_it_doubles_no_row(airflow, shop):
    airflow.spec(shop.keys | {"airflow": {"batch_size": 2}, "publish": {"mode": "append"}})
    shop.show(*stock(5))
    run = airflow.run(at=NOON)
    assert run.state == "success", run.errors
    assert run.tasks == {
        "fetch": "success",
        "learn": "success",
        "extract": "success success success",
        "judge": "success",
        "repair": "skipped",
        "publish": "success",
    }
    skus = [sku for items in stock(5) for sku, _ in items]
    assert shop.skus() == skus
    (run_id,) = shop.column("SELECT run_id FROM shop._runs")
    assert run.events == {"shop.records": {"run_id": run_id, "rows": 15, "wrapper_version": 1}}
    assert not run.told

    cleared = airflow.run(at=NOON)
    assert (cleared.state, cleared.tasks["extract"]) == ("success", "skipped")
    assert cleared.xcoms["publish"] == run.xcoms["publish"]
    assert shop.skus() == skus


def test_a_redesign_takes_the_repair_branch_and_notifies(airflow, shop):
    shop.publish(*stock(4))
    redesigned = (page(items).replace("class=item>", "class=card>").replace("=sku", "=code") for items in stock(4))
    shop.show(*(text.encode() for text in redesigned))
    run = airflow.run()
    assert (run.state, run.tasks["repair"]) == ("success", "success"), run.errors
    assert shop.sql("SELECT count(sku), count(price), max(_wrapper_version) FROM shop.records") == [(12, 12, 2)]
    assert [told["events"] for told in run.told] == [["repair"]]


def test_followed_links_are_a_further_round_with_an_asset_of_its_own(airflow, shop):
    linked = page(stock(1)[0])
    for number in range(3):
        linked = linked.replace(f"mug-0-{number}</h2>", f"mug-0-{number}</h2><a href=/mug/{number}>More</a>")
    with Server({"/1": linked, "*": lambda asked: f"<h1>Mug</h1><p class=path>{asked.path}</p>"}) as server:
        keys = shop.keys | {
            "fetch": crawl(server),
            "fields": FIELDS | {"link": {"css": "a::attr(href)"}},
            "follow": {"link": "link", "records": "page", "fields": {"path": {"css": ".path::text"}}},
        }
        airflow.spec(keys)
        run = airflow.run()
    assert (run.state, run.tasks["extract_details"]) == ("success", "success"), run.errors
    assert shop.column("SELECT path FROM shop.details") == ["/mug/0", "/mug/1", "/mug/2"]
    assert {name: event["rows"] for name, event in run.events.items()} == {"shop.records": 3, "shop.details": 3}


def test_a_round_with_no_batches_still_publishes(airflow, shop):
    fields = FIELDS | {"link": {"css": "a::attr(href)"}}
    airflow.spec(shop.keys | {"fields": fields, "follow": "link"})
    shop.show(*stock(2))
    run = airflow.run()
    assert (run.state, run.tasks["extract_details"], run.tasks["publish"]) == ("success", "skipped", "success")
    assert len(shop.skus()) == 6


def test_a_broken_chain_is_fetched_again_and_then_fails_the_task_with_the_reason(airflow, shop):
    shop.publish(*stock(1))
    with Server({"/1": listing(1, 3), "/2": Reply(status=500)}) as server:
        airflow.spec(shop.keys | {"fetch": crawl(server), "airflow": {"retries": 1, "retry_delay": 0}})
        run = airflow.run()
    assert (run.state, run.tasks["publish"]) == ("failed", "failed")
    assert (run.tries["fetch"], run.tries["publish"]) == (2, 1)
    assert f"broke at page 2, {server.url}/2" in run.errors["publish"]
    assert shop.column("SELECT reason FROM shop._runs WHERE status = 'failed'") == [run.errors["publish"]]
    assert shop.skus() == ["mug-0-0", "mug-0-1", "mug-0-2"]
    assert not run.events
    assert [(told["events"], "broke at page 2" in told["message"]) for told in run.told] == [(["failure"], True)]


def test_a_site_that_is_down_fails_the_task_and_clearing_the_run_publishes_it(airflow, shop):
    with Server({"/1": Reply(status=503)}) as server:
        airflow.spec(shop.keys | {"fetch": crawl(server), "airflow": {"notify_on": "repair"}})
        run = airflow.run(at=NOON + timedelta(days=1))
        assert (run.state, run.tasks["publish"], run.told) == ("failed", "upstream_failed", [])
        assert "503" in run.errors["learn"]
        assert shop.sql("SELECT outcome, status FROM shop._pages") == [("error", 503)]
        server.routes["/1"] = listing(1, 1)
        assert airflow.run(at=NOON + timedelta(days=1)).state == "success"
    assert shop.column("SELECT status FROM shop._runs") == ["ok"]
    assert len(shop.skus()) == 3


def test_a_task_that_times_out_is_recorded(airflow, shop):
    answer = threading.Event()
    with Server({"/1": lambda _: str(answer.wait(60))}) as server:
        airflow.spec(shop.keys | {"fetch": crawl(server), "airflow": {"timeout": 2}})
        run = airflow.run()
        answer.set()
    assert run.errors == {"fetch": "the task fetch timed out"}
    assert shop.sql("SELECT status, reason FROM shop._runs") == [("failed", "the task fetch timed out")]


def test_more_batches_than_airflow_can_map_are_made_larger(airflow, shop):
    airflow.spec(shop.keys | {"airflow": {"batch_size": 1}})
    shop.show(*stock(1100, each=2))
    airflow.dag_file("""
        from untemplate.airflow.operators import Fetch, Learn
        with DAG("planning"):
            Fetch(task_id="fetch", spec=SITES / "shop.yaml") >> Learn(task_id="learn", spec=SITES / "shop.yaml")
    """)
    assert airflow.run("planning").xcoms == {"fetch": 1100, "learn": list(range(550))}


def test_secrets_come_from_connections_variables_and_the_environment(airflow, shop):
    login = {"conn_type": "http", "password": "from-password", "extra": json.dumps({"api.key": "from-extra"})}
    airflow.call(driver.store, {"shop_token": "from-variable", "PLAIN": "by-name"}, {"shop.login": login})
    secrets = {
        "A": "conn.shop.login.password",
        "B": "conn.shop.login.extra_dejson.api.key",
        "C": "var.value.shop_token",
    }
    airflow.dag_file("""
        with DAG("secrets"):
            UntemplateOperator.partial(task_id="run").expand(spec=[f"{SITES}/shop.yaml", f"{SITES}/lacking.yaml"])
    """)
    with Server({"/1": listing(1, 1)}) as server:
        keys = shop.keys | {"fetch": crawl(server, headers={"X-Key": "${A} ${B} ${C} ${PLAIN} ${SHOP_PATH}"})}
        airflow.spec(keys | {"airflow": {"secrets": secrets}})
        airflow.spec(keys | {"name": "lacking", "airflow": {"secrets": secrets | {"A": "conn.absent.password"}}})
        run = airflow.run("secrets")
    (asked,) = server.asked("/1")
    assert asked.headers["X-Key"] == "from-password from-extra from-variable by-name from-environment"
    assert run.errors == {"run": "airflow.secrets.A: Airflow has no Connection 'absent'; add it"}
    assert len(shop.skus()) == 3


def test_the_operator_and_the_task_group_fit_into_ones_own_dag(airflow, shop):
    airflow.spec(shop.keys | {"publish": {"mode": "append"}})
    shop.show(*stock(2))
    airflow.dag_file("""
        with DAG("mine", params={"site": "shop"}):
            @task
            def count(result):
                return result["rows"]["records"]

            @task.branch
            def choose():
                return "shop.fetch"

            whole = UntemplateOperator(
                task_id="whole", spec=f"{SITES}/{{{{ params.site }}}}.yaml", outlets=[table_asset("shop")]
            )
            count(whole.output) >> choose() >> [
                site_tasks(SITES / "shop.yaml"), site_tasks(SITES / "shop.yaml", group_id="passed_over")
            ]
    """)
    run = airflow.run("mine")
    assert (run.state, run.xcoms["count"], run.tasks["shop.publish"]) == ("success", 6, "success"), run.errors
    assert {state for name, state in run.tasks.items() if name.startswith("passed_over.")} == {"skipped"}
    assert shop.sql("SELECT count(*), count(DISTINCT _run_id) FROM shop.records") == [(12, 2)]


class Mailbox(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.mail.append(email.message_from_bytes(text, policy=email.policy.default))
            self.wfile.write(b"250 ok\r\n")


def test_a_failure_is_mailed_with_its_reason_as_text(airflow, shop):
    airflow.spec(shop.keys | {"fetch": {"files": "<b>{{ 6 + 1 }}"}, "airflow": {"email": "data@example.com"}})
    with socketserver.TCPServer(("127.0.0.1", 0), Mailbox) as server:
        server.mail = []
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        extra = json.dumps({"from_email": "airflow@example.com", "disable_tls": True, "disable_ssl": True})
        smtp = {"conn_type": "smtp", "host": "127.0.0.1", "port": server.server_address[1], "extra": extra}
        airflow.call(driver.store, {}, {"smtp_default": smtp})
        run = airflow.run()
        server.shutdown()
    assert run.state == "failed"
    (mail,) = server.mail
    assert (mail["To"], mail["Subject"]) == ("data@example.com", "untemplate: shop: failure")
    assert "&lt;b&gt;{{ 6 + 1 }}" in mail.get_body().get_content()


def test_the_spec_and_the_shared_defaults_set_the_dag_and_its_tasks(airflow, shop):
    airflow.dag_file("site_dags(SITES, default_args={'retries': 9, 'owner': 'data'})")
    airflow.spec({"airflow": {"retries": 3, "queue": "crawlers", "timezone": "Asia/Tokyo"}}, "_defaults")
    own = {"tags": "mugs", "pool": "sites", "fetch_pool": "polite", "retry_delay": 20, "timeout": 600}
    airflow.spec(shop.keys | {"schedule": "30 6 * * *", "airflow": own})
    schedule, zone, tags, tasks = airflow.evaluate("""[
        (dag.timetable.expression, dag.timetable.timezone.name, dag.tags,
         {t.task_id: (t.pool, t.queue, t.owner, t.retries, t.retry_delay.seconds, t.execution_timeout.seconds)
          for t in dag.tasks})
        for dag in dags.values()
    ]""")[0]
    assert (schedule, zone, tags) == ("30 6 * * *", "Asia/Tokyo", {"untemplate", "mugs"})
    assert tasks.pop("fetch") == ("polite", "crawlers", "data", 3, 20, 600)
    assert set(tasks.values()) == {("sites", "crawlers", "data", 3, 20, 600)}


def test_broken_specs_are_visible_with_file_and_reason_and_the_others_load(airflow, shop):
    (airflow.sites / "renamed file.yml").write_text("name: tea\nfetch: [unclosed\n")
    (airflow.sites / "empty one.yaml").write_bytes(b"\xff\x00")
    airflow.spec(shop.keys | {"name": "typo", "fetch": {"http": {"strat": "https://shop.example/"}}})
    airflow.spec(shop.keys | {"name": "cron", "schedule": "61 6 * * *"})
    airflow.spec(shop.keys | {"name": "slow", "airflow": {"timeout": 10**20}})
    airflow.spec(shop.keys | {"name": "long", "follow": {"table": "t" * 260}})
    airflow.spec(shop.keys, "a copy")
    airflow.spec({"airflow": {"queue": "crawlers"}}, "_defaults")
    errors, found = airflow.evaluate(
        "errors, {name.removeprefix('untemplate_'): ('broken' in dag.tags, dag.doc_md) for name, dag in dags.items()}"
    )
    assert not errors
    assert found.pop("shop") == (False, None)
    reasons = {
        "tea": "renamed file.yml:2: not valid YAML",
        "empty_one": "empty one.yaml:1: ",
        "typo": "did you mean 'start'?",
        "cron": "cron.yaml: schedule: '61 6 * * *' is no schedule",
        "slow": "airflow.timeout: ",
        "long": "long.yaml",
        "shop.duplicate": "shop.yaml is named 'shop' too",
    }
    assert found.keys() == reasons.keys()
    assert all(found[name][0] and reason in found[name][1] for name, reason in reasons.items()), found
    assert airflow.evaluate("dags['untemplate_tea'].tasks[0].queue") == "crawlers"
    run = airflow.run("untemplate_tea")
    assert run.state == "failed"
    assert reasons["tea"] in run.errors["broken_spec"]
    assert reasons["tea"] in run.told[0]["message"]
    for dag_id in ("untemplate_shop", "untemplate_tea", "untemplate_shop.duplicate"):
        assert airflow.evaluate("list(dags)", {"_AIRFLOW_PARSING_CONTEXT_DAG_ID": dag_id}) == [dag_id]


def test_parsing_imports_nothing_heavy(airflow):
    airflow.spec({"name": "shop", "fetch": {"http": "https://shop.example/"}, "induce": "fivatech", "follow": True})
    code = f"""
        import sys
        from untemplate.airflow import site_dags
        assert "broken" not in site_dags({str(airflow.sites)!r})[0].tags
        heavy = {{"duckdb", "pyarrow", "scrapy", "playwright", "sklearn", "pycrfsuite"}} & set(sys.modules)
        assert not heavy, heavy
    """
    subprocess.run([sys.executable, "-c", dedent(code)], env={"AIRFLOW_HOME": str(airflow.home)}, check=True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"timezone": "Berlin"}, "'Berlin' is no time zone"),
        ({"timezone": "../etc"}, "is no time zone"),
        ({"secrets": {"TOKEN": "hunter2"}}, "airflow.secrets.TOKEN: write where Airflow keeps the value"),
        ({"email": "a@example.com, b@example.com"}, "write a list"),
        ({"notify_on": ["repairs"]}, "did you mean 'repair'"),
        ({"retries": -1}, "airflow.retries"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(SpecError, match=message) as caught:
        load_spec({"name": "shop", "fetch": {"files": "pages"}, "airflow": settings})
    assert "hunter2" not in str(caught.value)
