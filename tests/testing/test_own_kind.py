"""A plugin brings a kind of template in one module, stanzas.py."""

import shutil
from decimal import Decimal
from pathlib import Path

import pytest

import untemplate
from tests.cli.driver import call, rows, said, tea_site
from tests.engine.designs import framed
from tests.engine.teas import teas
from tests.report.viewer import carried
from tests.testing.conftest import forget_plugins, install
from untemplate.model.errors import PluginError
from untemplate.testing import check_plugin


def page(seed, form="{{{{title={0.title}|price={0.price}}}}}"):
    return framed("".join(f"<p>{form.format(each)}</p>" for each in teas(seed)))


@pytest.fixture
def spec(target, tmp_path):
    install(target, "template.stanza induce.stanza", Path(__file__).with_name("stanzas.py").read_text())
    return tea_site(tmp_path, "induce: stanza", [page(1), page(2)])


def test_it_is_stored_loaded_verified_and_shown(spec, tmp_path):
    call("run", spec)
    assert rows("SELECT title FROM teas.records LIMIT 1") == [{"title": teas(1)[0].title}]
    wrapper = untemplate.load("teas", home=tmp_path)
    assert wrapper.extract(page(3)).records[0]["price"] == Decimal(teas(3)[0].price[1:])
    traded = wrapper.extract(page(3, "{{{{title={0.price}|price={0.title}}}}}"))
    assert (traded.outcome, traded.records) == ("mismatch", [])
    assert "the stanza's key price" in said("explain", "teas", tmp_path / "pages/page1.html")
    call("report", "--output", tmp_path / "report.html")
    assert teas(1)[0].title in str(carried(tmp_path / "report.html")["teas"]["tables"][0]["rows"])


def test_without_its_plugin_the_wrapper_says_what_to_install(spec, target, tmp_path):
    untemplate.learn([page(1)], induce="stanza").save(tmp_path / "teas.json")
    shutil.rmtree(target / "mine-1.dist-info")
    forget_plugins()
    with pytest.raises(PluginError, match="of the kind 'stanza', whose plugin is not installed; pip install mine"):
        untemplate.load(tmp_path / "teas.json")


def test_it_keeps_the_contract(spec, tmp_path):
    check_plugin("induce", "stanza", pages=tmp_path / "pages")
