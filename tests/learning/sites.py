"""Learns from pages given as strings, through the public interface."""

import untemplate

FRAME = """<!doctype html><meta charset=utf-8><title>{title}</title>{head}
<header><nav><a href=/>Home</a> <a href=/new>New</a> <a href=/help>Help</a> <a href=/basket>Basket</a></nav></header>
<main>{body}</main><footer>Terms and privacy</footer>"""
NAMES = ["Alder", "Birch bowl", "Cedar chest", "Damson jam", "Elm stool", "Fir wreath", "Gorse honey", "Hazel rod"]


def framed(body, title="Woodshop", head=""):
    return FRAME.format(body=body, title=title, head=head)


def run(folder, pages, **keys):
    """The result and the rows, less their system columns, of one run on these pages."""
    shown = folder / "pages"
    shown.mkdir(exist_ok=True)
    for old in shown.iterdir():
        old.unlink()
    for number, page in enumerate(pages):
        (shown / f"{number:02}.html").write_bytes(page if isinstance(page, bytes) else page.encode())
    spec = {"name": "site", "fetch": {"files": str(shown)}, "types": False} | keys
    result = untemplate.run(spec, home=folder, workers=1)
    return result, query(folder, "records") if result.status == "ok" else []


def query(folder, table):
    with untemplate.connect(folder) as db:
        found = db.sql(f"SELECT * FROM site.{table}").to_arrow_table().to_pylist()
    return [{name: value for name, value in row.items() if not name.startswith("_")} for row in found]


def rows(folder, *pages, **keys):
    result, found = run(folder, pages, **keys)
    assert result.status == "ok", result.reason
    return found


def learned(*pages, **keys):
    """The pages' rows as texts, by a wrapper that the library learns from them."""
    wrapper = untemplate.learn(list(pages), **{"types": False} | keys)
    return [record for page in pages for record in wrapper.extract(page).records]


def columns(found):
    """Each column's values. A member of a list of structs is a column of lists."""
    table = [[row[name] for row in found] for name in found[0]]
    for values in list(table):
        first = next((value[0] for value in values if isinstance(value, list) and value), None)
        for member in first if isinstance(first, dict) else ():
            table.append([value and [item[member] for item in value] for value in values])
    return table
