"""The CRF's accuracy with emission features, transitions and both, on 2 to 5 training pages (GenDE, figure 11).

    python tests/benchmarks/crf.py CORPUS [--only GLOB]

CORPUS holds a folder for each site, at any depth, with its pages in `pages/`. A template is learned from a site's
first pages, and its tree match gives the labels, as FiVaTech does in the paper. The CRF is trained on a few of
those pages and labels the others. Only values count whose path allows several of the labels that training showed.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import get_args

from untemplate.engine.induction import propose, task_for
from untemplate.engine.learner import SAMPLE_SIZE
from untemplate.learning.crf.features import Features
from untemplate.learning.crf.labels import label_page
from untemplate.learning.crf.model import load
from untemplate.learning.crf.trainer import train
from untemplate.model.page import Page
from untemplate.spec.load import load_spec

TRAINING_PAGES = (2, 3, 4, 5)
SPEC = {"name": "site", "fetch": {"files": "."}, "induce": "fivatech", "extract": "tree", "verify": "template"}


def accuracy(template, training, testing, features):
    """The shares of right values and of wholly right pages, or None if no value had a choice."""
    model = load("benchmark", template, train("benchmark", template, training, features))
    trained = {name for weights in model.weights.values() for name in weights.labels}
    pages = [
        [
            given is found
            for each in label_page(model, template, page, margin=-1.0)  # a tie doesn't go to the tree match
            for (given, _), found in zip(each.sequence, each.labels, strict=True)
            if given.name in trained and sum(label.name in trained for label in given.candidates) > 1
        ]
        for page in testing
    ]
    pages = [values for values in pages if values]
    return (fmean(right for values in pages for right in values), fmean(map(all, pages))) if pages else None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", default="*", help="a pattern for the sites' folder names")
    arguments = parser.parse_args()
    results = defaultdict(list)
    for folder in sorted(arguments.corpus.glob(f"**/{arguments.only}/pages")):
        paths = sorted(folder.glob("*.html"))[:SAMPLE_SIZE]
        if len(paths) <= max(TRAINING_PAGES):
            continue
        pages = [Page(path.resolve().as_uri(), path.read_bytes()) for path in paths]
        # A wrapper keeps only its table's few fields, which seldom share a path.
        spec = load_spec(SPEC)
        template = max(propose(spec, task_for(spec, pages)), key=lambda each: each.score).template
        for features in get_args(Features):
            for count in TRAINING_PAGES:
                if found := accuracy(template, pages[:count], pages[max(TRAINING_PAGES) :], features):
                    results[features, count].append(found)
    print(f"{len(results['both', 2])} sites: right values (wholly right pages), by training pages")
    for features in get_args(Features) if results["both", 2] else ():
        means = [map(fmean, zip(*results[features, count], strict=True)) for count in TRAINING_PAGES]
        print(f"| {features} | " + " | ".join(f"{values:.3f} ({pages:.2f})" for values, pages in means) + " |")


if __name__ == "__main__":
    main()
