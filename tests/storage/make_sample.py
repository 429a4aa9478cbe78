"""Writes the sample of the stored formats that test_formats.py opens: python -m tests.storage.make_sample

Once a format is released its sample must never be written again: raise FORMAT, which makes another beside it.
"""

import shutil
from pathlib import Path

import untemplate
from tests.crawling.server import Server
from tests.pipeline.shop import page
from untemplate.storage.formats import FORMAT

SAMPLES = Path(__file__).with_name("samples")
SPEC = {
    "name": "shop",
    "fetch": {"files": "none"},
    "fields": {
        "sku": {"examples": ["mug-1"]},
        "price": {"examples": ["€1.50"]},
        "tags": {"examples": [["red", "tall"]]},
    },
    "verify": ["template", "crf", "rapture"],
    "publish": {"mode": "merge", "key": "sku", "missing": "retire"},
}


def items(numbers):
    return [(f"mug-{n}", f"€{n}.50", *["red", "tall", "matt"][: n % 3 + 1]) for n in numbers]


def crawl(home, numbers):
    """A day on which the shop shows these mugs, on three pages."""
    with Server({f"/{n}": page(items(numbers[n::3])) for n in range(3)}) as server:
        fetch = {"http": {"start": [f"{server.url}/{n}" for n in range(3)], "delay": 0}}
        result = untemplate.run(SPEC | {"fetch": fetch}, home)
    assert result.status == "ok", result.reason


if __name__ == "__main__":
    home = SAMPLES / f"format-{FORMAT}"
    shutil.rmtree(home, ignore_errors=True)
    for day in (range(12), range(1, 13)):
        crawl(home, day)
