"""Small lists in which one place varies, and what is learned from them."""

import untemplate

TEAS = ["Assam", "Sencha", "Mint", "Rooibos", "Oolong", "Ceylon"]
ADDRESS = "https://shop.example/teas/"


def page(body, lang="en", head=""):
    return f'<!doctype html><html lang="{lang}"><head><title>Teas</title>{head}</head><body><h1>Teas</h1>{body}</html>'


def cards(parts, **keys):
    items = (f'<li class="tea"><h2>{tea}</h2>{part}</li>' for tea, part in zip(TEAS, parts, strict=False))
    return page(f"<ul>{''.join(items)}</ul>", **keys)


def table(cells):
    rows = (f"<tr><td>{tea}</td><td>{cell}</td></tr>" for tea, cell in zip(TEAS, cells, strict=False))
    return f"<table><tr><th>Tea</th><th>Detail</th></tr>{''.join(rows)}</table>"


def columns(html, url=ADDRESS, **keys):
    """Each column's values, by its name."""
    records = untemplate.learn([(url, html)], **keys).extract(html, url).records
    return {name: [record[name] for record in records] for name in records[0]}
