"""GenDE's template verifier (4.2.1): turn pages into XML, sum the sample's up in an XML Schema, and validate.

The paper notes that a schema takes siblings with one tag for repeats of one element. So here an element is named
after its place in the template, and only the way down to the fields is written out. A page must have the containers
of most of the fields, with one of the classes that they always had. With `strict` it must have every element that
the sample's pages all had, and no element of a tag that they lacked, as in the paper.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from untemplate.hookspecs import PluginOptions, hookimpl
from untemplate.model.errors import RunError
from untemplate.model.memo import per_template
from untemplate.model.page import Page
from untemplate.model.template import DomTemplate, Element, Part, Set, inner, walk
from untemplate.model.tree import FORMATTING, TEXT, Node
from untemplate.model.verdict import Reading, Verdict
from untemplate.model.wrapper import Template
from untemplate.templates.dom.cues import NO_MARKUP, markup, stem
from untemplate.templates.dom.matcher import match

accepts = ("dom",)
FILES = {False: "template.xsd", True: "template-strict.xsd"}  # an older layout may have been fitted the other way
XS = "{http://www.w3.org/2001/XMLSchema}"
TRUNK = 0.5  # the share of the fields that a container must hold for a page to need it
OTHER = "other."  # begins the name of an element that has no place, or none that leads to a field


class Options(PluginOptions):
    strict: bool = False
    """Also reject a page that lacks a value which the sample always had, or has an element which it never had."""


@hookimpl
def fit(options: Options, template: Template, pages: Sequence[Page]) -> dict[str, bytes] | None:
    from lxml import etree

    if not isinstance(template, DomTemplate):
        return None
    documents = [html_to_xml(template, page, options.strict) for page in pages]
    schema = xml_to_xsd(documents)
    return {FILES[options.strict]: etree.tostring(schema, pretty_print=True, encoding="utf-8", xml_declaration=True)}


@hookimpl
def verify(options: Options, reading: Reading) -> Verdict | None:
    template = reading.layout.templates[0]
    if not isinstance(template, DomTemplate) or (name := FILES[options.strict]) not in reading.artefacts:
        return None
    schema = _schema(name, reading.artefacts[name])
    if schema.validate(html_to_xml(template, reading.page, options.strict)):
        return None
    error = schema.error_log[0]
    return Verdict("mismatch", f"the page doesn't follow the template's XML Schema at {error.path}: {error.message}")


def html_to_xml(template: DomTemplate, page: Page, strict: bool) -> Any:
    """Children are in the template's order, since labelled ones may stand in any."""
    from lxml import etree

    names = _all_names(template) if strict else _trunk_names(template)
    placed: dict[Node, list[str]] = defaultdict(list)
    for slot, node in match(template, page).placed:
        if id(slot.element) in names:
            placed[node].append(names[id(slot.element)])

    def convert(name: str, node: Node) -> Any:
        converted = etree.Element(name)
        if (marks := markup(node)) is not NO_MARKUP:
            converted.set("class", " ".join(sorted({_plain(stem(mark)) for mark in marks})))
        children = [(own, child) for child in node.children for own in placed.get(child, ())] if node in parents else []
        converted.extend(convert(*each) for each in sorted(children, key=lambda each: _rank(each[0])))
        if strict and children:
            tags = {child.tag for child in node.children if child not in placed} - FORMATTING - {TEXT, "br"}
            converted.extend(etree.Element(other) for other in sorted(OTHER + _plain(tag) for tag in tags))
        return converted

    parents = {node.parent for node in placed}
    return convert(names[id(template.root)], page.root)


def xml_to_xsd(documents: Sequence[Any]) -> Any:
    """Each name has one type. An element that the sample always had is required."""
    from lxml import etree

    instances: dict[str, list[Any]] = defaultdict(list)
    for document in documents:
        for element in document.iter():
            instances[element.tag].append(element)
    schema = etree.Element(f"{XS}schema", nsmap={"xs": XS.strip("{}")})
    etree.SubElement(schema, f"{XS}element", name=documents[0].tag, type=documents[0].tag)
    for name, elements in instances.items():
        complex_type = etree.SubElement(schema, f"{XS}complexType", name=name)
        sequence = etree.SubElement(complex_type, f"{XS}sequence")
        children = [{child.tag for child in element} for element in elements]
        for child in sorted(set().union(*children), key=_rank):
            required = all(child in own for own in children) and not child.startswith(OTHER)
            occurs = {"minOccurs": str(int(required)), "maxOccurs": "unbounded"}
            etree.SubElement(sequence, f"{XS}element", occurs, name=child, type=child)
        attribute = etree.SubElement(complex_type, f"{XS}attribute", name="class")
        always = set.intersection(*(set(element.get("class", "").split()) for element in elements))
        if always and len(elements) > 1 and not name.startswith(("html.", "body.")):
            attribute.set("use", "required")
            values = etree.SubElement(etree.SubElement(attribute, f"{XS}simpleType"), f"{XS}restriction")
            values.set("base", "xs:string")
            etree.SubElement(values, f"{XS}pattern", value=f"(.* )?({'|'.join(sorted(always))})( .*)?")
    return schema


@lru_cache(maxsize=16)
def _schema(name: str, data: bytes) -> Any:
    from lxml import etree

    try:
        return etree.XMLSchema(etree.fromstring(data))
    except (etree.XMLSyntaxError, etree.XMLSchemaParseError) as error:
        raise RunError(f"the wrapper's {name} is damaged ({error}); restore its folder in wrapper_store/") from error


@per_template
def _all_names(template: DomTemplate) -> dict[int, str]:
    return _names(walk(template.root))


@per_template
def _trunk_names(template: DomTemplate) -> dict[int, str]:
    return _names(_trunk(template.root, TRUNK * _field_count(template.root)))


def _names(parts: Iterator[Part]) -> dict[int, str]:
    """The XML name of each element, by its identity."""
    elements = [part for part in parts if isinstance(part, Element)]
    return {id(each): f"{_plain(each.tag)}.{number}" for number, each in enumerate(elements)}


def _trunk(part: Part, least: float) -> Iterator[Part]:
    """Anything else may be missing: a page may lack a section, a record a value, and a list its records."""
    yield part
    for each in inner(part):
        if not isinstance(each, Set) and inner(each) and _field_count(each) >= least:
            yield from _trunk(each, least)


def _field_count(part: Part) -> int:
    return sum(len(each.fields) for each in walk(part) if isinstance(each, Element))


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9-]+", "_", name).strip("_") or "_"


def _rank(name: str) -> tuple[bool, int, str]:
    other = name.startswith(OTHER)
    return other, 0 if other else int(name.rpartition(".")[2]), name
