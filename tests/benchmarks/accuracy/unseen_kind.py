#!/usr/bin/env python3
"""Score fields by name on a kind of site that is left out of the fitting, and its concepts out of the vocabulary."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from fit import examples_of
from fitting import columns
from fitting.folds import kind
from fitting.studies import Studied
from score import summarise

from untemplate.learning import fitted
from untemplate.learning.vocabulary import built_in

CONCEPTS = {
    "job": "company salary employment_type experience education skills requirements benefits industry department",
    "home": "area land_area rooms bedrooms bathrooms floor floors year_built parking heating energy_class agent",
}


def figures(sites: list[Studied], left_out: str) -> dict[str, float]:
    unknown = frozenset(CONCEPTS[left_out].split())
    words = built_in(without=unknown)
    made_up = [site for site in columns.made_up_sites() if unknown.isdisjoint(site.site.fields)]
    with fitted.using(columns.fit([site for site in sites if kind(site.folder) != left_out], words, made_up)):
        own = (site for site in sites if kind(site.folder) == left_out)
        return summarise(
            [found for site in own if (found := columns.schema_figures(site, columns.columns_of(site, words)))]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=CONCEPTS)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--cache", type=Path, help="as for fit.py")
    args = parser.parse_args()
    folders = [each for each in sorted(args.corpus.resolve().glob("*/*")) if each.parent.name in columns.SETS]
    sites = [site for folder in folders if (site := examples_of(columns, folder, args.cache, False))]
    print(json.dumps(figures(sites, args.kind)))


if __name__ == "__main__":
    main()
