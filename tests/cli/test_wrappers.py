from tests.cli.driver import TEAS, answer, call, rows, said, save, tea_pages, tea_site


def test_show_gives_types_samples_and_the_evidence_for_names(here):
    call("run", tea_site(here))
    price = next(each for each in answer("show", "teas.yaml", "--json")["tables"]["records"] if each["name"] == "price")
    assert (price["type"], price["fill"]) == ("money", 1)
    line = next(line for line in said("show", "teas").splitlines() if line.startswith("price "))
    assert price["samples"][0] in line
    assert "'price'" in line
    assert "no version 7; stored: 1" in said("show", "teas", "--version", 7, code=2)
    assert "did you mean 'teas'?" in said("show", "tea", code=2)


def test_explain_traces_values_and_says_why_a_page_failed(here):
    pages = [*tea_pages(), "<title>Weather</title><h1>Rain</h1><p>It will rain all day in the hills.</p>"]
    run = answer("run", tea_site(here, "publish: {max_rejected: 0.5}", pages), "--json")
    found = answer("explain", "teas", "pages/page2.html", "--json")
    assert (found["verdict"]["outcome"], found["row_count"], found["recorded"]["run_id"]) == ("ok", 3, run["run_id"])
    price = next(value for value in found["rows"][1] if value["column"] == "price")
    assert price["text"] == "£8.53"
    assert price["place"].endswith("li.tea > p.price")
    assert "li:nth-of-type(2)" in price["css"]
    (page,) = rows("SELECT outcome, reason FROM teas._pages WHERE outcome != 'ok'")
    output = said("explain", "teas", "page4.html", "--run", run["run_id"])
    assert f"{page['outcome']} with wrapper version 1: {page['reason']}" in output
    assert "several pages end in .html" in said("explain", "teas", ".html", code=2)
    assert "teas._pages lists" in said("explain", "teas", "page9.html", code=2)


def test_a_repair_is_reviewed_approved_replayed_and_rolled_back(here):
    spec = tea_site(here, "repair: review")
    call("run", spec)
    assert "is the first" in said("wrappers", "diff", "teas", code=2)
    save(here / "pages", tea_pages(TEAS[::-1], redesigned=True))
    assert "untemplate wrappers approve teas" in said("run", spec, code=1)
    assert [each["state"] for each in answer("wrappers", "list", "--json")] == ["in force", "waits for review"]
    price = next(each for each in answer("wrappers", "diff", "teas", "--json")["columns"] if each["column"] == "price")
    assert (price["change"], "p.price" in price["before"], "td" in price["after"]) == ("moved", True, True)
    assert f"because  {price['evidence']}" in said("wrappers", "diff", "teas")
    assert "version 2 is in force" in said("wrappers", "approve", spec)
    assert "is waiting" in said("wrappers", "reject", "teas", code=2)
    call("replay", spec)
    assert rows("SELECT title, price FROM teas.records LIMIT 1") == [{"title": "Nilgiri", "price": 4.25}]
    call("wrappers", "rollback", "teas")
    assert "rolled back to 1" in said("wrappers").splitlines()[-1]


def test_diff_tells_a_rename_from_a_drop(here):
    call("run", tea_site(here))
    call("run", tea_site(here, "rename: {title: tea}\ndrop: [url]"))
    output = said("wrappers", "--home", ".", "diff", "teas", 1, 2)
    assert "records.tea: renamed from title" in output
    assert "records.url: removed" in output
