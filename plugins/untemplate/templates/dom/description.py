"""Where a DOM template reads a field, in words that look like CSS. It is a description, not a selector."""

from __future__ import annotations

from untemplate.model.template import DomTemplate, Element, Part, inner

PATH_STEPS = 3  # enough to know a place by
USUAL_CUE = 0.6
_UNTELLING = ("#line", "thead", "tbody")


def describe(template: DomTemplate, field: str) -> str:
    found = _path(template.root, field)
    if not found:
        return f"dom field {field}"
    *above, last = found
    steps = [*(element for element in above if element.tag not in _UNTELLING), last][-PATH_STEPS:]
    attribute = next(each.attribute for each in last.fields if each.id == field)
    anchor = next((element.label for element in reversed(found[-PATH_STEPS - 1 :]) if element.label), None)
    return " > ".join(map(_step, steps)) + (f" @{attribute}" if attribute else "") + (f' by "{anchor}"' * bool(anchor))


def _path(part: Part, field: str) -> list[Element]:
    own = [part] if isinstance(part, Element) else []
    if own and any(each.id == field for each in own[0].fields):
        return own
    return next((own + below for child in inner(part) if (below := _path(child, field))), [])


def _step(element: Element) -> str:
    classes = [cue for cue, share in element.cues.items() if share >= USUAL_CUE and cue[0] == "." and cue[1:]]
    name = max(sorted(classes), key=len, default="")
    name = f"[{name[1:]}]" if "=" in name else name.replace(".#", "#")
    return "text" if element.tag.startswith("#") else element.tag + name
