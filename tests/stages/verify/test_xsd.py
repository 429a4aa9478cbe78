import pytest
from lxml import etree
from msgspec.structs import replace

from tests.stages.library import Site, books, catalogue, framed
from untemplate.model.errors import RunError

PAGES = [catalogue(books(seed)) for seed in range(3)]
LATER = catalogue(books(9))


@pytest.fixture(scope="module")
def site():
    return Site(PAGES, verify="xsd")


def test_the_wrapper_keeps_a_real_xml_schema(site):
    (schema,) = site.wrapper.artefacts.values()
    assert not etree.XMLSchema(etree.fromstring(schema)).validate(etree.Element("feed"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("<p class=price>", "<div class=badge>New</div><p class=price>"),
        ("class=results", "class='results_x8f3k wide'"),
        (f"<p class=price>{books(9)[0][2]}</p>", ""),
    ],
)
def test_what_varies_between_good_pages_passes(site, old, new):
    assert len(site.rows(LATER.replace(old, new))) == 6


def test_a_list_with_no_results_is_empty(site):
    assert site.read(framed("<p>No results found</p>")).verdict.outcome == "empty"


@pytest.mark.parametrize(("old", "new"), [("class=results", "class=adverts"), ("main", "article")])
def test_a_changed_container_is_a_mismatch(site, old, new):
    verdict = site.read(LATER.replace(old, new)).verdict
    assert verdict.outcome == "mismatch"
    assert "XML Schema at /html" in verdict.reason


def test_strict_rejects_any_new_element_and_any_missing_value():
    strict = Site(PAGES, verify={"xsd": {"strict": True}})
    assert len(strict.rows(LATER)) == 6
    assert "other.div" in strict.read(LATER.replace("<h2>", "<div>New</div><h2>")).verdict.reason
    assert strict.read(LATER.replace(f"<p class=price>{books(9)[0][2]}</p>", "")).verdict.outcome == "mismatch"


def test_a_damaged_schema_is_a_clear_error():
    site = Site(PAGES, verify="xsd")
    site.wrapper = replace(site.wrapper, artefacts={name: data[:90] for name, data in site.wrapper.artefacts.items()})
    with pytest.raises(RunError, match=r"template\.xsd is damaged"):
        site.read(LATER)
