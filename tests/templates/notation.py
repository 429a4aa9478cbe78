"""Expressions as the papers write them."""

from collections import Counter

from untemplate.model.template import Choice, Element, Set


def written(parts):
    return "".join(map(_written, parts))


def _written(part):
    if isinstance(part, Element):
        return part.tag
    if isinstance(part, Choice):
        return "(" + "|".join(written(side.parts) for side in part.parts) + ")"
    inner = written(part.parts)
    return (f"({inner})" if len(inner) > 1 else inner) + ("*" if isinstance(part, Set) else "?")


def wrapper(method, rows, plain=""):
    return written(method.generate_wrapper(Counter(rows.split()), frozenset(plain)))
