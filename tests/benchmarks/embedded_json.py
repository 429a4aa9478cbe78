"""What JSON costs: learning from pages with megabytes of it, and reading a page with and without its tree.

Usage: python tests/benchmarks/embedded_json.py
"""

import gc
import json
import random
import time

from untemplate.engine.learner import learn
from untemplate.engine.reader import Reader
from untemplate.model.page import Page
from untemplate.spec.load import load_spec

RECORDS = 40
WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath", "inlet", "juniper", "kelp", "larch"]


def page(number, ballast=0):
    chance = random.Random(number)
    goods = [
        {"sku": f"{number}-{n}", "name": " ".join(chance.sample(WORDS, 4)), "price": f"{chance.uniform(5, 900):.2f}"}
        for n in range(RECORDS)
    ]
    cards = "".join(f"<li class=card><h3>{each['name']}</h3><p class=price>${each['price']}</p>" for each in goods)
    cache = {
        f"{WORDS[n % 12]}_{WORDS[n // 12 % 12]}{n // 144 % 40}": [
            {"id": chance.random(), "parts": [{word: {"text": f"{word} {n}"} for word in WORDS}] * 3}
        ]
        for n in range(ballast)
    }
    data = json.dumps({"props": {"goods": goods, "cache": cache}})
    text = f"<title>Shop</title><ul>{cards}</ul><script id=__NEXT_DATA__ type=application/json>{data}</script>"
    return Page(f"https://shop.example/{number}", text.encode())


def spec_for(*inducers):
    return load_spec({"name": "shop", "fetch": {"files": "."}, "induce": list(inducers)})


def main():
    for inducers in (("fivatech",), ("fivatech", "json")):
        spec = spec_for(*inducers)
        heavy = [page(number, ballast=3000) for number in range(20)]
        start = time.process_time()
        learn(spec, heavy)
        seconds = time.process_time() - start
        print(f"{' + '.join(inducers)}: learned from 20 pages of {len(heavy[0].body) / 1e6:.1f} MB in {seconds:.1f} s")
        wrapper = learn(spec, [page(number) for number in range(5)]).wrapper
        reader, pages = Reader(spec, wrapper), [page(number) for number in range(500)]
        gc.collect()  # or freeing what the large pages left is counted as reading
        start = time.process_time()
        rows = sum(len(reader.read(each).rows["records"]) for each in pages)
        kind = wrapper.table().layouts[0].templates[0].kind
        print(f"{kind}: {1000 * (time.process_time() - start) / len(pages):.2f} ms a page, {rows} rows")


if __name__ == "__main__":
    main()
