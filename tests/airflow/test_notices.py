import pytest

from tests.airflow import driver
from tests.pipeline.shop import page, stock

pytestmark = pytest.mark.xdist_group("airflow")


def test_a_repair_that_awaits_review_is_told_whether_or_not_the_run_publishes(airflow, shop):
    shop.publish(*stock(4))
    redesigned = (page(items).replace("class=item>", "class=card>").replace("=sku", "=code") for items in stock(4))
    shop.show(*(text.encode() for text in redesigned), *stock(2, dollars=7))
    airflow.spec(shop.keys | {"repair": "review"})
    (told,) = airflow.run().told
    assert (told["events"], "a repair awaits review" in told["message"]) == (["failure"], True)
    airflow.spec(shop.keys | {"repair": "review", "publish": {"max_rejected": 1}})
    run = airflow.run()
    assert run.state == "success", run.errors
    (told,) = run.told
    assert ("review" in told["events"], "see `untemplate wrappers`" in told["message"]) == (True, True)


def test_a_lost_column_is_told_by_its_name(airflow, shop):
    fields = shop.keys["fields"] | {"tag": {"css": ".tag::text"}}
    airflow.spec(shop.keys | {"fields": fields, "repair": False, "airflow": {"notify_on": "lost_column"}})
    shop.publish(*([(*item, "Stoneware") for item in items] for items in stock(4)), fields=fields)
    shop.show(*stock(4))
    run = airflow.run()
    assert run.state == "success", run.errors
    message = "shop: these columns have lost their values: records.tag"
    assert run.told == [{"site": "shop", "events": ["lost_column"], "message": message}]


def test_a_lost_worker_is_told_for_the_right_site_however_its_spec_is_given(airflow, shop):
    shop.show(*stock(1))
    airflow.spec(shop.keys | {"name": "teas"})
    airflow.spec(shop.keys | {"name": "broken", "fetch": {"files": "absent"}})
    airflow.dag_file("""
        with DAG("lost", params={"site": "teas"}):
            @task
            def specs():
                return [f"{SITES}/{name}.yaml" for name in ("shop", "broken")]

            UntemplateOperator(task_id="path", spec=SITES / "{{ params.site }}.yaml", notify=tell)
            UntemplateOperator.partial(task_id="listed", notify=tell).expand(spec=[f"{SITES}/shop.yaml"])
            UntemplateOperator.partial(task_id="computed", notify=tell).expand(spec=specs())
            site_tasks(SITES / "shop.yaml", notify=tell)
    """)
    run = airflow.run("lost")
    assert (run.xcoms["path"]["site"], [told["site"] for told in run.told]) == ("teas", ["broken"])
    for task, index, site in [
        ("path", -1, "teas"),
        ("listed", 0, "shop"),
        ("computed", 1, "broken"),
        ("shop.extract", 0, "shop"),
    ]:
        message = f"{site}: the task {task} failed: its worker was lost"
        assert airflow.call(driver.lose, "lost", task, index) == [
            {"site": site, "events": ["failure"], "message": message}
        ]
