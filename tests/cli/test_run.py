import shlex
import shutil

import pytest

from tests.cli.driver import TEAS, answer, call, rows, said, save, tea_pages, tea_site
from tests.crawling.server import Server


def test_a_folder_needs_no_spec_and_the_summary_gives_a_query_that_works(here):
    save(here / "My Teas")
    result = call("run", "My Teas", "--home", "the home")
    assert "Sencha" in result.stdout
    assert "my_teas: published 9 rows from 3 pages" in result.stdout
    assert "my_teas: learning" in result.stderr
    query = next(line for line in result.stdout.splitlines() if line.startswith("Query it"))
    assert "Nilgiri" in said(*shlex.split(query.partition("untemplate ")[2]))


@pytest.mark.parametrize(("folder", "site"), [("order", "order_site"), ("2024", "site_2024"), ("Чай", "site")])
def test_a_folder_gives_a_name_that_sql_takes_unquoted(here, folder, site):
    assert answer("run", save(here / folder), "--json")["site"] == site
    assert rows(f"SELECT count(*) AS n FROM {site}.records") == [{"n": 9}]


def test_a_run_with_no_spec_never_replaces_another_sites_table(here):
    first, second = save(here / "a" / "teas"), save(here / "b" / "teas")
    assert [answer("run", each, "--json")["site"] for each in (first, second, first)] == ["teas", "teas_2", "teas"]
    call("run", tea_site(here))
    assert answer("run", first, "--json")["site"] == "teas_3"


def test_an_address_is_crawled_up_to_a_limit_and_can_be_replayed_offline():
    pages = [f'{page}<a rel="next" href="/{at + 1}">Next</a>' for at, page in enumerate(tea_pages())]
    with Server({f"/{at}": page for at, page in enumerate(pages)}) as server:
        result = answer("run", f"{server.url}/0", "--max-pages", 2, "--json")
    assert (result["site"], result["rows"]) == ("site_127_0_0_1", {"records": 6})
    assert "max_pages" in result["warnings"][0]
    assert answer("replay", f"{server.url}/0", "--json")["replay_of"] == result["run_id"]
    assert "ok with wrapper version 1: 3 rows" in said("explain", result["site"], f"{server.url}/1")


def test_a_failed_run_exits_with_1_and_the_other_specs_still_run(here):
    (here / "empty").mkdir()
    (here / "none.yaml").write_text("name: none\nfetch: {files: empty}")
    (here / "_defaults.yaml").write_text("types: true")
    result = call("run", "_defaults.yaml", "none.yaml", tea_site(here), code=1)
    assert "none: failed: there are no pages" in result.stderr
    assert "teas: published 9 rows" in result.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run bad.yaml", "bad.yaml:3: shedule: unknown key; did you mean 'schedule'?"),
        ("run absent.yaml", "absent.yaml"),
        ("run bad", "did you mean bad.yaml?"),
        ("run shop.example/teas", "write https://shop.example/teas"),
        ("run bad.yaml --name other", "for a run with no spec"),
        ("replay .", "holds specs; name one of them"),
        ("init . --max-pages 2", "--max-pages is for addresses"),
        ("run . --workers 0", "--workers"),
        ("sql 'FROM teas.records'", "has no tables yet"),
        ("sql 'SELEC 1'", "syntax error"),
        ("sql ' '", "the query is empty"),
        ("show teas", "has no site 'teas'"),
        ("report", "has no sites yet"),
        ("export teas teas.xlsx", "give --format"),
        ("prune --older-than soon", "such as 12h"),
        ("plugins fivatec", "did you mean 'fivatech'?"),
    ],
)
def test_a_bad_call_exits_with_2_says_why_and_writes_nothing(here, words, message):
    (here / "bad.yaml").write_text("name: bad\nfetch: {files: pages}\nshedule: daily\n")
    assert message in call(*shlex.split(words), code=2).stderr
    assert [path.name for path in here.iterdir()] == ["bad.yaml"]


def test_an_unexpected_error_is_one_line_unless_debugging(monkeypatch):
    monkeypatch.setattr("untemplate.registry.installed", lambda: 1 / 0)
    assert "unexpected ZeroDivisionError" in said("plugins", code=1)
    with pytest.raises(ZeroDivisionError):
        call("--debug", "plugins")


def test_init_writes_a_spec_that_runs_as_it_is_and_with_its_fields_uncommented(here):
    names = ['Earl "Grey": no. 1', *TEAS[1:]]
    assert "Sencha" in said("init", save(here / "teas", tea_pages(names)), "-o", "sites/tea.yaml")
    assert sorted(path.name for path in here.iterdir()) == ["sites", "teas"]
    assert "is there already" in said("init", "teas", "-o", "sites/tea.yaml", code=2)
    spec, query = here / "sites" / "tea.yaml", "SELECT COLUMNS('^[^_]') FROM teas.records"
    assert "files: ../teas\n" in spec.read_text()
    call("run", spec)
    head, fields = spec.read_text().split("# fields:")
    spec.write_text(f"{head}fields:" + fields.replace("\n# ", "\n"))
    call("run", spec, "--home", "taught")
    assert rows(query, "--home", "taught") == rows(query)


def test_check_reports_every_spec_and_a_name_used_twice(here):
    shutil.copy(tea_site(here), "twin.yaml")
    (here / "typo.yaml").write_text("name: typo\nfetch: fils")
    assert said("check", "teas.yaml") == "teas.yaml: ok\n"
    mistakes = answer("check", "--json", code=2)
    assert mistakes["teas.yaml"] == []
    assert "teas.yaml has the name 'teas' too" in mistakes["twin.yaml"][0]
    assert "did you mean 'files'?" in mistakes["typo.yaml"][0]
    assert "fetch" in answer("check", "--schema")["properties"]


def test_plugins_lists_every_stage_and_a_plugins_options():
    listed = {(each["stage"], each["name"]): each for each in answer("plugins", "--json")}
    assert listed["induce", "fivatech"]["default"]
    assert len({stage for stage, _ in listed}) == 6
    assert "max_pages" in said("plugins", "http")
