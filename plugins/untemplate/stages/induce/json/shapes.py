"""The shape of the sample's JSON: one tree of all its paths, with a glance at the values on each."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from untemplate.model.json_template import EACH, Path, Step
from untemplate.templates.json.paths import items, opened, plain_key, step_for

MAX_DEPTH = 16  # what lies deeper is a framework's tree of components
MAX_KEYS = 400  # an object with more is a dictionary of translations
TEXTS_KEPT = 12  # of each record, at each path
_LABEL_KEYS = ("name", "label", "key", "title", "propertyID")
_PLAIN_TYPES = ("ImageObject", "HowToStep", "HowToDirection", "HowToTip")


@dataclass(eq=False)
class Shape:
    key: Step = ""
    parent: Shape | None = None
    children: dict[Step, Shape] = field(default_factory=dict)
    listed: bool = False  # a list stood here
    visits: int = 0
    objects: Counter[int] = field(default_factory=Counter)  # by record
    texts: dict[int, list[str]] = field(default_factory=dict)  # by record

    def child(self, key: Step) -> Shape:
        if key not in self.children:
            self.children[key] = Shape(key, self)
        return self.children[key]

    @property
    def path(self) -> Path:
        if self.parent is None:
            return ()
        through_list = self.parent.listed and isinstance(self.key, str)
        return (*self.parent.path, *([EACH] if through_list else []), self.key)

    @property
    def repeats(self) -> bool:
        return any(count > 1 for count in self.objects.values())

    def walk(self) -> Iterator[Shape]:
        yield self
        for child in self.children.values():
            yield from child.walk()

    def leaves(self) -> list[Shape]:
        """A text that stands where other records have an object with a name is read as that name."""
        return [each for each in self.walk() if each.texts and each.parent and "name" not in each.children]


def shape_of(records: Iterable[dict[str, Any]], budget: int, items_seen: int) -> Shape:
    """Breadth first, so that a record with more than `budget` values loses only its deepest."""
    root = Shape()
    for number, record in enumerate(records):
        pending: deque[tuple[Shape, Any, tuple[int, ...]]] = deque([(root, record, ())])
        for _ in range(budget):
            if not pending:
                break
            shape, value, above = pending.popleft()
            members = _note(shape, opened(value), number, items_seen, above)
            if len(pending) < budget:
                pending += members
    for shape in list(root.walk()):
        _settle_labels(shape)
        if "name" in shape.children:
            for number, texts in shape.texts.items():
                shape.children["name"].texts.setdefault(number, texts)
    return root


def _note(
    shape: Shape, value: Any, number: int, items_seen: int, above: tuple[int, ...]
) -> list[tuple[Shape, Any, tuple[int, ...]]]:
    members: list[tuple[Shape, Any, tuple[int, ...]]] = []
    shape.visits += 1
    shape.listed |= isinstance(value, list)
    found = items(value)
    for item in found[:items_seen]:
        if isinstance(item, dict) and ("@value" in item or item.get("@type") in _PLAIN_TYPES):
            item = item.get(plain_key(item) or "")
        if isinstance(item, dict):
            if id(item) not in above and len(above) < MAX_DEPTH:
                shape.objects[number] += 1
                inside = (*above, id(item))
                members += [(shape.child(step), inner, inside) for step, inner in _members(item, items_seen)]
                if isinstance(value, list) and (label := _label(item)):
                    members.append((shape.child(label).child("value"), item["value"], inside))
                    shape.child(label).visits += 1
        elif item not in (None, "") and not isinstance(item, list):
            texts = shape.texts.setdefault(number, [])
            if len(texts) < TEXTS_KEPT:
                texts.append(item if isinstance(item, str) else str(item).lower())
    return members


def _members(item: dict[str, Any], items_seen: int) -> Iterator[tuple[str, Any]]:
    seen: dict[str, int] = {}
    for key, value in item.items():
        step = step_for(key, value)
        seen[step] = seen.get(step, 0) + 1
        if len(seen) > MAX_KEYS:
            return
        if seen[step] <= items_seen and value is not None and key != EACH:
            yield step, value


def _label(item: dict[str, Any]) -> tuple[str, str] | None:
    if "value" not in item or len(item) > 6:
        return None
    return next(((key, text) for key in _LABEL_KEYS if isinstance(text := item.get(key), str) and len(text) < 50), None)


def _settle_labels(shape: Shape) -> None:
    """In a list of labels with values, the label fixes the column, provided that the labels come back."""
    labelled = {key: child for key, child in shape.children.items() if isinstance(key, tuple)}
    if labelled:
        usual = sum(child.visits for child in labelled.values() if max(2, shape.visits / 2) <= child.visits)
        declared = shape.key == "additionalProperty"
        by_label = declared or 2 * usual >= shape.objects.total()
        shape.children = {key: child for key, child in shape.children.items() if (key in labelled) == by_label}
        if by_label:
            shape.objects.clear()
