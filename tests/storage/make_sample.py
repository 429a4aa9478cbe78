"""Writes the sample of the stored formats that test_formats.py opens: python -m tests.storage.make_sample

Once a format is released its sample must never be written again: raise FORMAT, which makes another beside it.
"""

import shutil
import tempfile
from pathlib import Path

import untemplate
from tests.pipeline.shop import page
from untemplate.model.page import Page
from untemplate.storage.archive import warc_record
from untemplate.storage.formats import FORMAT

SAMPLES = Path(__file__).with_name("samples")
SPEC = {
    "name": "shop",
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


def run(home, numbers):
    """A day on which the shop shows these mugs, on three pages."""
    pages = [Page(f"https://shop.example/{n}", page(items(numbers[n::3])).encode()) for n in range(3)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "day.warc.gz").write_bytes(b"".join(map(warc_record, pages)))
        result = untemplate.run(SPEC | {"fetch": {"warc": folder}}, home)
    assert result.status == "ok", result.reason
    return result


if __name__ == "__main__":
    home = SAMPLES / f"format-{FORMAT}"
    shutil.rmtree(home, ignore_errors=True)
    for day in (range(12), range(1, 13)):
        run(home, day)
