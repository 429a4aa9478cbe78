"""The docs' examples. In the README and the tutorial, run in order in a copy of the checkout:

console  each `$ ` line runs, and the lines under it appear in its output; `...` stands for anything.
         A command that must fail ends in `# exits with 1`
python   runs
yaml     is saved, if its first line is `# NAME.yaml`

In every page, a `yaml` block loads: as a spec, as some of its keys or, if its lead-in says so, as defaults.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from untemplate import registry
from untemplate.cli.app import app
from untemplate.spec.load import load_spec
from untemplate.stages.defaults import DEFAULTS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, until=None):
    text = page.read_text(encoding="utf-8")
    return re.findall(r"^```(\w*)\n(.*?)^```$", text.partition(until)[0] if until else text, re.MULTILINE | re.DOTALL)


def output_of(command):
    program, *words = shlex.split(command, comments=True)
    if program == "untemplate":
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == command.endswith("# exits with 1"), result.output
        return result.output
    if program == "cd":
        os.chdir(words[0])
        return ""
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True, env=env).stdout


def squeezed(text):
    return " ".join(re.sub("─+", "─", text).split())


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_examples_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch):
    follow(page, tmp_path, monkeypatch, until="## Into PostgreSQL")  # tests/warehouses goes on from there


def follow(page, tmp_path, monkeypatch, until=None):
    for folder in ("dags/sites", "examples", "wrapper_store"):
        shutil.copytree(ROOT / folder, tmp_path / "checkout" / folder)
    monkeypatch.chdir(tmp_path / "checkout")
    monkeypatch.delenv("UNTEMPLATE_HOME", raising=False)
    for language, text in blocks(ROOT / page, until):
        if language == "python":
            exec(text, {})
        elif language == "yaml" and (name := re.match(r"# (\S+\.yaml)\n", text)):
            Path(name[1]).write_text(text, encoding="utf-8")
        elif language == "console":
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, *shown = step.replace("\\\n", "").splitlines()
                output = output_of(command)
                for line in shown:
                    pattern = ".*".join(re.escape(squeezed(piece)) for piece in line.split("..."))
                    assert re.search(pattern, squeezed(output)), f"{command} doesn't print {line!r}:\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_spec_loads(page, tmp_path):
    for text in (text for language, text in blocks(page) if language == "yaml"):
        is_defaults = "name:" not in text and "defaults" in page.read_text(encoding="utf-8").partition(text)[0][-300:]
        (tmp_path / "_defaults.yaml").write_text(text if is_defaults else "types: true", encoding="utf-8")
        text = "fetch: {http: 'https://shop.example/'}\n" if is_defaults else text
        needed = {"name": "example", "fetch": "{files: pages}"}
        added = "".join(f"{key}: {value}\n" for key, value in needed.items() if not re.search(f"(?m)^{key}:", text))
        (tmp_path / "example.yaml").write_text(text + added, encoding="utf-8")
        assert load_spec(tmp_path / "example.yaml").fetch


def test_every_command_and_built_in_plugin_is_in_its_page():
    commands = (ROOT / "docs/cli.md").read_text(encoding="utf-8")
    assert [name for name in get_command(app).commands if f"`{name}" not in commands] == []
    guide = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
    for stage, entries in registry.installed().items():
        table = guide.partition(f"**`{stage}`**")[2].split("\n\n")[1]
        own = {name for name, entry in entries.items() if entry.dist.name == "untemplate"}
        assert dict(re.findall(r"^\| `(\w+)`(\*?)", table, re.MULTILINE)) == {
            name: "*" * (name in DEFAULTS.get(stage, ())) for name in own
        }
    assert (ROOT / "examples/untemplate-phrases/src/untemplate_phrases/__init__.py").read_text() in guide
