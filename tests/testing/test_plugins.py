import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.driver import answer, call, rows, said, tea_pages, tea_site
from tests.testing.conftest import install
from untemplate import registry
from untemplate.testing import check_plugin

EXAMPLE = Path(__file__).parents[2] / "examples" / "untemplate-phrases"
HEAD = '"""A test plugin."""\nfrom untemplate.hookspecs import hookimpl\n'


def test_the_example_package_installs_passes_its_tests_and_is_used_by_name(target, tmp_path):
    pytest.importorskip("uv")
    uv = [sys.executable, "-m", "uv", "pip", "install", "--offline", "--no-cache", "--no-deps"]
    subprocess.run([*uv, "--python", sys.executable, "--target", target, EXAMPLE], check=True, capture_output=True)
    own_tests = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", EXAMPLE / "tests"]
    subprocess.run(own_tests, check=True, env=os.environ | {"PYTHONPATH": str(target)})
    assert answer("plugins", "phrases", "--json")[0]["package"] == "untemplate-phrases"
    pages = tea_pages()
    pages[1] += "<footer>Prices are being UPDATED.</footer>"
    keys = "verify: [template, {phrases: {reject: [prices are being updated]}}]\npublish: {max_rejected: 0.5}"
    assert answer("run", tea_site(tmp_path, keys, pages), "--json")["rows"] == {"records": 6}
    assert rows("SELECT reason FROM teas._pages WHERE outcome = 'error'") == [
        {"reason": "the page says 'prices are being updated'"}
    ]
    assert "did you mean 'reject'?" in said("check", tea_site(tmp_path, "verify: {phrases: {rejct: []}}"), code=2)


@pytest.mark.parametrize("stage", registry.STAGES)
def test_a_plugin_that_fails_is_named(target, tmp_path, stage):
    install(target, f"{stage}.mine", f"{HEAD}@hookimpl\ndef {stage}():\n    return 1 / 0\n")
    spec = tea_site(tmp_path, f"{stage}: mine")
    if stage == "fetch":
        spec.write_text("name: teas\nfetch: mine")
    assert f"the {stage} plugin 'mine' failed: ZeroDivisionError" in said("run", spec, code=1)


def test_a_plugin_that_cannot_be_imported_is_named_and_spares_the_others(target, tmp_path):
    install(target, "verify.mine", "import no_such_package")
    assert "the verify plugin 'mine' can't be loaded" in said("run", tea_site(tmp_path, "verify: mine"), code=2)
    assert "no_such_package" in said("plugins")
    call("run", tea_site(tmp_path))


def test_two_plugins_with_one_name_in_one_stage_are_an_error(target, tmp_path):
    install(target, "verify.template", HEAD)
    message = call("run", tea_site(tmp_path), code=1).stderr
    assert "two verify plugins are named 'template'" in message
    assert "mine" in message


@pytest.mark.parametrize(
    ("stage", "source", "fault"),
    [
        ("verify", HEAD + "def verify(reading): pass", "no @hookimpl function named verify"),
        ("verify", HEAD + "@hookimpl\ndef verify(reading): reading.page.selector.css('li.tea')[0]", "an odd page"),
        (
            "label_assign",
            HEAD + "from secrets import token_hex\nfrom untemplate.model.induction import Proposal\n@hookimpl\n"
            "def label_assign(candidate): return [Proposal(d, token_hex(), 1, 'luck') for d in candidate.drafts]",
            "the same pages give another wrapper",
        ),
    ],
)
def test_the_contract_catches_a_faulty_plugin(target, stage, source, fault):
    install(target, f"{stage}.mine", source)
    with pytest.raises(AssertionError, match=fault):
        check_plugin(stage, "mine")
