import json
import signal
import subprocess
import threading

import psutil

from tests.cli.driver import PROGRAM, call, rows, said
from tests.crawling.server import Server
from tests.pipeline.shop import Shop, page, stock
from untemplate.pipeline.side_by_side import hosts
from untemplate.pipeline.spec_source import source_of
from untemplate.spec.load import load_spec
from untemplate.storage.home import Home

PAGE = page(stock(1)[0])


def specs(folder, **sites):
    (folder / "sites").mkdir()
    for name, keys in sites.items():
        (folder / "sites" / f"{name}.yaml").write_text(json.dumps(Shop(folder).keys | {"name": name} | keys))
    return folder / "sites"


def at(address):
    return {"fetch": {"http": {"start": address, "delay": 0, "retries": 0}}}


def test_a_failed_run_and_a_broken_spec_stop_no_other_and_all_are_in_one_summary(tmp_path):
    Shop(tmp_path).show(*stock(2))
    folder = specs(tmp_path, a={"fetch": {"files": "absent"}}, b={"feilds": {}}, c={}, copy={"name": "c"})
    (folder / "_defaults.yaml").write_text("locale: en-US")
    (folder / "README.md").write_text("Our sites")
    (folder / "d.yml").write_text("name: d\nfetch: [")
    result = call("run", folder, "--home", tmp_path, code=1)
    table = [line.split()[:3] for line in result.stdout.splitlines()[2:7]]
    assert table == [
        [name, "ok", "6"] if name == "c" else [name, "failed", "0"] for name in ("a", "b", "c", "copy", "d")
    ]
    for words in ("absent", "did you mean 'fields'", "has the name 'c' too", "1 of 5 sites ok"):
        assert words in result.stdout
    assert [source_of(Home(tmp_path), site) for site in "ab"] == [[str(folder / "a.yaml")], []]
    assert "c: extracting" in result.stderr
    assert len(rows("FROM c.records", "--home", tmp_path)) == 6


def test_hosts_are_crawled_at_once_and_the_specs_of_one_host_take_turns(tmp_path):
    both, order = threading.Barrier(2), []

    def answer(asked):
        order.append(asked.path)
        if asked.path != "/second":
            both.wait(60)
        else:
            order.append((tmp_path / "warehouse/a/current").exists())
        return PAGE

    with Server(dict.fromkeys(("/first", "/second", "/other"), answer)) as server:
        other = server.url.replace("127.0.0.1", "localhost")
        folder = specs(tmp_path, a=at(f"{server.url}/first"), b=at(f"{server.url}/second"), c=at(f"{other}/other"))
        lines = call("run", folder, "--home", tmp_path, "--jobs", 3, "--json").stdout.splitlines()
    assert [(each["site"], each["rows"]) for each in map(json.loads, lines)] == [
        (name, {"records": 3}) for name in "abc"
    ]
    assert order[2:] == ["/second", True]


def test_a_specs_hosts():
    start = ["https://WWW.Shop.example:8443/a?b=c", "https://${HOST}/"]
    http = {"start": start, "hosts": ["cdn.example"], "headers": {"Referer": "https://search.example/"}}
    spec = load_spec({"name": "shop", "fetch": {"http": http}}, check_options=False)
    assert hosts(spec, {"HOST": "api.example"}) == {"shop.example", "api.example", "cdn.example"}


def test_a_killed_site_is_a_failure_and_ctrl_c_leaves_no_process(tmp_path):
    asked, go_on = threading.Semaphore(0), threading.Event()
    with Server({"/": lambda _: (asked.release(), go_on.wait(120), PAGE)[-1]}) as server:
        folder = specs(tmp_path, a=at(server.url), b=at(server.url))
        command = subprocess.Popen([*PROGRAM, "run", folder, "--home", tmp_path], stderr=subprocess.PIPE, text=True)
        assert asked.acquire(timeout=90)
        psutil.Process(command.pid).children()[0].kill()
        assert asked.acquire(timeout=90)
        started = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(signal.SIGTERM)
        log = command.communicate(timeout=60)[1]
        go_on.set()
    assert (command.returncode, "a: failed (1 of 2 done)" in log, "Traceback" in log) == (143, True, False)
    assert not psutil.wait_procs(started, timeout=20)[1]


def test_a_saved_site_with_a_yaml_file_of_its_own_is_still_pages(tmp_path):
    shop = Shop(tmp_path / "site").show(*stock(3))
    (tmp_path / "site" / "robots.txt").write_text("")
    (tmp_path / "site" / "config.yml").write_text("theme: dark")
    assert "site: published 9 rows" in said("run", shop.pages.parent, "--home", shop.home)
