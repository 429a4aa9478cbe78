#!/usr/bin/env python3
"""Fit untemplate's models on a corpus, and score each site by weights that never saw its publisher."""

from __future__ import annotations

import argparse
import importlib
import json
import pickle
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from fitting import estimators
from fitting.folds import fold
from score import summarise

from untemplate.learning import fitted

HELPERS = {"__init__", "studies", "column_labels", "made_up", "estimators", "folds", "redesigns", "softmax"}
GROUPS = sorted(path.stem for path in (Path(__file__).parent / "fitting").glob("*.py") if path.stem not in HELPERS)


def examples_of(group: ModuleType, folder: Path, cache: Path | None, fresh: bool) -> Any:
    kept = cache and cache / group.__name__ / f"{folder.parent.name}-{folder.name}.pickle"
    if kept and kept.exists() and not fresh:
        return pickle.loads(kept.read_bytes())
    print(f"reading {folder.parent.name}/{folder.name}", file=sys.stderr, flush=True)
    found = group.examples(folder)
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(found))
    return found


def cross_validate(group: ModuleType, examples: dict[Path, Any], cache: Path | None) -> None:
    figures = {}
    for number in sorted({fold(folder) for folder in examples}):
        models = group.fit([found for folder, found in examples.items() if fold(folder) != number])
        for name, model in models.items() if cache else ():
            estimators.write(model, cache / f"fold-{number}" / f"{name}.json")
        with fitted.using(models):
            figures |= {each: group.score(each, found) for each, found in examples.items() if fold(each) == number}
    by_set: dict[str, list[dict[str, float]]] = {}
    for folder in filter(figures.get, examples):
        by_set.setdefault(folder.parent.name, []).append(figures[folder])
        shown = "  ".join(f"{name} {value:.2f}" for name, value in figures[folder].items())
        print(f"{folder.parent.name + '/' + folder.name:<46} {shown}")
    print(json.dumps({name: summarise(results) for name, results in by_set.items()}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=GROUPS, help=f"of {', '.join(GROUPS)}; by default, all")
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--only", default="*/*", help="a glob over SET/SITE")
    parser.add_argument(
        "--cache", type=Path, help="a folder of your own, for each site's examples and each fold's models"
    )
    parser.add_argument("--fresh", metavar="GLOB", help="read these sites again, though they are in the cache")
    parser.add_argument("--write", action="store_true", help="fit on all sites, and replace the shipped weights")
    parser.add_argument("--no-score", action="store_true", help="skip the cross-validation")
    args = parser.parse_args()
    for name in args.groups:
        group = importlib.import_module(f"fitting.{name}")
        folders = [each for each in sorted(args.corpus.resolve().glob(args.only)) if each.parent.name in group.SETS]
        read = {f: examples_of(group, f, args.cache, bool(args.fresh) and f.match(args.fresh)) for f in folders}
        examples = {folder: found for folder, found in read.items() if found is not None}
        if not args.no_score:
            cross_validate(group, examples, args.cache)
        for file, model in group.fit(list(examples.values())).items() if args.write else ():
            estimators.write(model, fitted.FOLDER / f"{file}.json")


if __name__ == "__main__":
    main()
