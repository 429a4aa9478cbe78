"""Categories, their paged lists, and each product's own page."""

import pytest

import untemplate
from tests.crawling.grocer import ADDED, REPRICED, WITHDRAWN, Grocer
from tests.crawling.server import Reply
from untemplate.model.errors import SpecError
from untemplate.spec.load import load_spec

RETIRING = {"mode": "merge", "key": "url", "missing": "retire"}


@pytest.fixture
def grocer(direct):
    with Grocer() as server:
        server.sessions[None] = -(10**6)  # open to all
        yield server


def run(grocer, home, products=(), details=(), **keys):
    spec = grocer.site_spec(login=None) | keys
    spec["follow"] |= dict(products)
    spec["follow"]["follow"] |= dict(details)
    grocer.log.clear()
    return untemplate.run(spec, home=home, workers=1)


def rows(home, query):
    with untemplate.connect(home) as db:
        return sorted(db.sql(query).fetchall())


def asked(grocer):
    return sorted(each.path.rpartition("/")[2] for each in grocer.log if each.path.startswith("/product/"))


def test_each_level_is_a_table_and_only_what_changed_is_fetched_again(grocer, tmp_path):
    joined = """SELECT parse_filename(c.url), p.sku, p.price, d.price FROM grocer.records c
        JOIN grocer.products p ON p._link = c.url FULL JOIN grocer.details d ON d._link = p.url"""
    fetched = []
    for grocer.day in (1, 2, 3):
        result = run(grocer, tmp_path, details={"only": "changed"}, publish=RETIRING)
        assert (result.status, result.warnings, result.complete) == ("ok", [], True)
        expected = [(each["category"], each["sku"], each["price"], each["price"]) for each in grocer.products]
        assert rows(tmp_path, joined) == sorted(expected)
        fetched.append(asked(grocer))
    assert (len(fetched[0]), fetched[1:]) == (36, [[REPRICED, ADDED], []])
    changes = rows(tmp_path, "SELECT sku, _change FROM grocer.products_changes WHERE _change <> 'added'")
    assert changes == [(REPRICED, "changed"), (WITHDRAWN, "removed")]
    grocer.day = 1
    run(grocer, tmp_path, details={"only": "new"}, publish=RETIRING)
    assert asked(grocer) == [WITHDRAWN]
    run(grocer, tmp_path, details={"only": "new", "max_age": 1e-9}, publish=RETIRING)
    assert len(asked(grocer)) == 36


def test_a_lost_page_retires_nothing_below_it_and_is_fetched_the_next_time(grocer, tmp_path):
    publish = RETIRING | {"allow_partial": True}
    grocer.routes["/product/G-101"] = Reply(status=500)
    run(grocer, tmp_path, details={"only": "new"}, publish=publish)
    del grocer.routes["/product/G-101"]
    grocer.routes["/category/cocoa"] = lambda asked: Reply(status=500) if asked.query else grocer.shop(asked)
    assert not run(grocer, tmp_path, details={"only": "new"}, publish=publish).complete
    assert asked(grocer) == ["G-101"]
    assert rows(tmp_path, "SELECT count(*) FROM grocer.products UNION SELECT count(*) FROM grocer.details") == [(36,)]
    assert run(grocer, tmp_path, publish=RETIRING).status == "failed"
    assert asked(grocer) == []


def test_rows_that_are_left_out_are_not_followed_and_a_dead_link_is_only_gone(grocer, tmp_path):
    grocer.routes["/category/spice"] = Reply(status=404)
    result = run(grocer, tmp_path, {"transform": {"where": "price < 15"}})
    cheap = [each["sku"] for each in grocer.products if each["price"] < 15 and each["category"] != "spice"]
    assert (result.status, result.pages["gone"], asked(grocer)) == ("ok", 1, cheap)


@pytest.mark.parametrize(
    ("follow", "said"),
    [
        ({"follow": True}, "give each level its own `table`"),
        ({"table": "t" * 260}, "use 200 at most"),
        ({"max_age": 3}, "needs `only: changed`"),
        ({"only": "chnged"}, "did you mean 'changed'"),
        ({"table": "lists", "follow": {"nxt": "auto"}}, "did you mean 'next'"),
    ],
)
def test_mistakes_are_explained(follow, said):
    with pytest.raises(SpecError, match=said):
        load_spec({"name": "shop", "fetch": {"files": "."}, "follow": follow})
