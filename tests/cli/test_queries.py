import csv
import io
import json
import shutil
import sysconfig

import duckdb
import pyarrow.parquet as pq
import pytest

from tests.cli.driver import TEAS, answer, call, rows, said, spawn, tea_pages, tea_site

NAMES = ["=HYPERLINK(A1)", "\x1b]0;title\x07Tea", "[bold red]Tea[/]", "\u202eTea\x9b", "緑茶", *TEAS[5:]]
QUERY = "SELECT title, price FROM teas.records"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    call("run", tea_site(home, pages=tea_pages(NAMES)), "--home", home)
    return home


@pytest.fixture(autouse=True)
def _at_home(here, home, monkeypatch):
    monkeypatch.setenv("UNTEMPLATE_HOME", str(home))


@pytest.mark.parametrize(
    "words", [("sql", QUERY), ("sql", QUERY, "--format", "json"), ("show",), ("explain", "teas", "page1.html")]
)
def test_a_pages_control_codes_never_reach_the_terminal(words):
    output = said(*words)
    assert "Tea" in output
    assert not set(output) & set("\x1b\x07\x9b\u202e")


def test_a_table_shows_markup_as_text_and_lines_up_wide_letters():
    lines = said("sql", QUERY).splitlines()
    assert lines[4] == "[bold red]Tea[/]          6.39"
    assert lines[6] == "緑茶                      8.53"
    assert lines[-1] == "9 rows"


def test_an_error_that_quotes_a_page_is_inert_too():
    assert r"\u001b]0" in said("sql", "SELECT title::INT FROM teas.records WHERE _position = 2", code=2)


def test_json_keeps_the_values_and_csv_disarms_formulas():
    assert [row["title"] for row in rows(QUERY)] == NAMES
    assert rows(f"{QUERY} WHERE false") == []
    assert list(csv.reader(io.StringIO(said("sql", QUERY, "--format", "csv"))))[1] == ["'=HYPERLINK(A1)", "4.2500"]


def test_a_script_on_standard_input_runs_once():
    script = "\ufeffCREATE TABLE t AS SELECT 1 AS a;\r\nSELECT a, a FROM t; -- twice\r\n"
    assert answer("sql", "-", "--format", "json", input=script) == [{"a": 1, "a_1": 1}]


def test_a_wrong_table_lists_the_sites():
    assert "the sites are: teas" in said("sql", "FROM tea.records", code=2)


def test_export_goes_by_the_files_suffix(here):
    assert said("export", "teas", "out/teas.parquet") == "Wrote 9 rows to out/teas.parquet\n"
    assert pq.read_table(here / "out/teas.parquet")["title"].to_pylist() == NAMES
    call("export", "teas._pages", "pages.jsonl")
    assert [json.loads(line)["outcome"] for line in (here / "pages.jsonl").read_text().splitlines()] == ["ok"] * 3
    assert said("export", "SELECT count(*) AS n FROM all_records").split() == ["n", "9"]


def test_the_views_open_in_plain_duckdb_and_never_replace_a_database(here):
    call("views", "views.duckdb")
    with duckdb.connect("views.duckdb") as db:
        assert len(db.sql(QUERY).fetchall()) == 9
        db.execute("CREATE TABLE mine AS SELECT 1")
    assert "holds more than views" in said("views", "views.duckdb", code=2)
    assert len(duckdb.connect().execute(said("views") + QUERY).fetchall()) == 9


@pytest.mark.skipif(not shutil.which("duckdb", path=sysconfig.get_path("scripts")), reason="needs duckdb-cli")
def test_the_shell_opens_with_the_views():
    assert "Nilgiri" in spawn("shell", input=f"{QUERY};\n").stdout


def test_prune_keeps_the_table():
    assert answer("prune", "--older-than", "0", "--json")["site"] == "teas"
    assert "teas: would delete 0 files" in said("prune", "teas", "--older-than", "2 weeks", "--dry-run")
    assert len(rows(QUERY)) == 9
