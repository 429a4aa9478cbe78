"""GenDE's template verifier (4.2.1): turn pages into XML, sum the sample's up in an XML Schema, and validate.

The paper notes that a schema takes siblings with one tag for repeats of one element. So here an element is named
after its place in the template, and only the way down to the fields is written out. A page must have the containers
that every page of the sample had, with one of the classes that they always had. With `strict` it must also have
every leaf that they had, and no element of a tag that they lacked, as in the paper.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from untemplate.dom.cues import NO_MARKUP, markup, stem
from untemplate.dom.matching import match
from untemplate.hookspecs import PluginOptions, hookimpl
from untemplate.model.errors import RunError
from untemplate.model.page import Page
from untemplate.model.template import DomTemplate, Element, Part, Set, inner, walk
from untemplate.model.tree import FORMATTING, TEXT, Node
from untemplate.model.verdict import Reading, Verdict
from untemplate.model.wrapper import Template

accepts = ("dom",)
FILE = "template.xsd"
XS = "{http://www.w3.org/2001/XMLSchema}"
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
    schema = xml_to_xsd(documents, set() if options.strict else _may_lack(template))
    return {FILE: etree.tostring(schema, pretty_print=True, encoding="utf-8", xml_declaration=True)}


@hookimpl
def verify(options: Options, reading: Reading) -> Verdict | None:
    template = reading.layout.templates[0]
    if not isinstance(template, DomTemplate) or FILE not in reading.artefacts:
        return None
    schema = _schema(reading.artefacts[FILE])
    if schema.validate(html_to_xml(template, reading.page, options.strict)):
        return None
    error = schema.error_log[0]
    return Verdict("mismatch", f"the page doesn't follow the template's XML Schema at {error.path}: {error.message}")


def html_to_xml(template: DomTemplate, page: Page, with_others: bool) -> Any:
    """Children are in the template's order, since labelled ones may stand in any."""
    from lxml import etree

    names = _names(template)
    placed: dict[Node, list[str]] = defaultdict(list)
    for element, node in match(template, page).placed:
        placed[node].append(names[id(element)])

    def convert(name: str, node: Node) -> Any:
        converted = etree.Element(name)
        if (marks := markup(node)) is not NO_MARKUP:
            converted.set("class", " ".join(sorted({_plain(stem(mark)) for mark in marks})))
        children = [(own, child) for child in node.children for own in placed.get(child, ())] if node in parents else []
        converted.extend(convert(*each) for each in sorted(children, key=lambda each: _rank(each[0])))
        if with_others and children:
            tags = {child.tag for child in node.children if child not in placed} - FORMATTING - {TEXT, "br"}
            converted.extend(etree.Element(other) for other in sorted(OTHER + _plain(tag) for tag in tags))
        return converted

    parents = {node.parent for node in placed}
    return convert(names[id(template.root)], page.root)


def xml_to_xsd(documents: Sequence[Any], may_lack: set[str]) -> Any:
    """Each name has one type. An element that the sample always had is required, unless a page `may_lack` it."""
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
            required = all(child in own for own in children) and child not in may_lack and not child.startswith(OTHER)
            occurs = {"minOccurs": str(int(required)), "maxOccurs": "unbounded"}
            etree.SubElement(sequence, f"{XS}element", occurs, name=child, type=child)
        attribute = etree.SubElement(complex_type, f"{XS}attribute", name="class")
        always = set.intersection(*(set(element.get("class", "").split()) for element in elements))
        if always and name not in may_lack and len(elements) > 1 and not name.startswith(("html.", "body.")):
            attribute.set("use", "required")
            values = etree.SubElement(etree.SubElement(attribute, f"{XS}simpleType"), f"{XS}restriction")
            values.set("base", "xs:string")
            etree.SubElement(values, f"{XS}pattern", value=f"(.* )?({'|'.join(sorted(always))})( .*)?")
    return schema


@lru_cache(maxsize=16)
def _schema(data: bytes) -> Any:
    from lxml import etree

    try:
        return etree.XMLSchema(etree.fromstring(data))
    except (etree.XMLSyntaxError, etree.XMLSchemaParseError) as error:
        raise RunError(f"the wrapper's {FILE} is damaged ({error}); restore its folder in wrapper_store/") from error


def _names(template: DomTemplate) -> dict[int, str]:
    notes = template.__dict__
    if "xml_names" not in notes:
        elements = [part for part in walk(template.root) if isinstance(part, Element)]
        notes["xml_names"] = {id(each): f"{_plain(each.tag)}.{number}" for number, each in enumerate(elements)}
    names: dict[int, str] = notes["xml_names"]
    return names


def _may_lack(template: DomTemplate) -> set[str]:
    """The leaves, and all within a set: a record may lack a value, and a list its records."""
    names = _names(template)

    def visit(part: Part, in_set: bool) -> set[str]:
        found = {name for each in inner(part) for name in visit(each, in_set or isinstance(part, Set))}
        if isinstance(part, Element) and (in_set or part.label is not None or not part.children):
            found.add(names[id(part)])
        return found

    return visit(template.root, False)


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9-]+", "_", name).strip("_") or "_"


def _rank(name: str) -> tuple[bool, int, str]:
    other = name.startswith(OTHER)
    return other, 0 if other else int(name.rpartition(".")[2]), name
