"""Runs Airflow on loopback until Ctrl-C, with this repository as its home: python scripts/local_airflow.py [PORT]

`airflow standalone` would open its servers on every interface.
"""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

LOOPBACK = "127.0.0.1"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
PATIENCE = 900  # seconds; a busy machine takes minutes over what an idle one does in 30 s


class Services:
    """Airflow's processes and those that it needs, each with a log. Leaving the `with` block ends them all."""

    def __init__(self, home: Path, port: int, settings: Mapping[str, str]) -> None:
        self.url = f"http://{LOOPBACK}:{port}"
        self.logs = home / "logs" / "services"
        self.logs.mkdir(parents=True, exist_ok=True)
        self.running: dict[str, psutil.Popen] = {}
        # Settings meant for another Airflow must not lead this one to its database.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW__")}
        self.environment = {
            **inherited,
            "AIRFLOW_HOME": str(home),
            "AIRFLOW__API__HOST": LOOPBACK,
            "AIRFLOW__API__PORT": str(port),
            "AIRFLOW__API__BASE_URL": self.url,
            "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{self.url}/execution/",
            "AIRFLOW__CORE__HOSTNAME_CALLABLE": "socket.gethostname",
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
            "AIRFLOW__DAG_PROCESSOR__PARSING_PROCESSES": "1",
            # A slow machine must trip none of these.
            "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "300",
            "AIRFLOW__DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": "360",
            "AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT": "120",
            "no_proxy": f"{LOOPBACK},{os.environ.get('no_proxy', '')}".rstrip(","),
            **settings,
        }

    def __enter__(self) -> Self:
        self._handlers = {number: signal.signal(number, signal.default_int_handler) for number in STOP_SIGNALS}
        return self

    def __exit__(self, *_: object) -> None:
        for number in STOP_SIGNALS:  # a second Ctrl-C must not leave servers behind
            signal.signal(number, signal.SIG_IGN)
        for name in reversed(list(self.running)):
            self.stop(name, grace=15)
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def start(self, name: str, *command: str, **options: Any) -> None:
        with (self.logs / f"{name}.log").open("w") as log:
            self.running[name] = psutil.Popen(
                command,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )

    def run(self, name: str, *command: str, **options: Any) -> None:
        self.start(name, *command, **options)
        if self.running[name].wait(PATIENCE):
            raise RuntimeError(f"{name} failed:\n{self.tail(name)}")
        del self.running[name]

    def start_airflow(self) -> None:
        self.run("migrate", *airflow("db", "migrate"))
        self.start("api-server", *airflow("api-server"))
        self.start("dag-processor", *airflow("dag-processor"))
        self.wait_until("the API server", lambda: self.is_healthy("metadatabase"))  # a task fails without it
        self.start("scheduler", *airflow("scheduler", "--skip-serve-logs"))  # log servers bind every interface
        self.wait_until("the scheduler", lambda: self.is_healthy("scheduler"))

    def is_healthy(self, part: str) -> bool:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), direct.open(f"{self.url}/api/v2/monitor/health", timeout=30) as reply:
            return bool(json.load(reply)[part]["status"] == "healthy")
        return False

    def wait_until(self, what: str, condition: Callable[[], Any], seconds: float = PATIENCE) -> Any:
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            for name, process in self.running.items():
                if process.poll() is not None:
                    raise RuntimeError(f"{name} has ended:\n{self.tail(name)}")
            if time.monotonic() > deadline:
                raise RuntimeError(f"waited {seconds} s for {what}; the logs are in {self.logs}")
            time.sleep(1)
        return found

    def processes(self, name: str) -> list[psutil.Process]:
        """A service's processes, found by their session, which they keep even when their parent dies."""
        found = []
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if os.getsid(process.pid) == self.running[name].pid:
                    found += [process, *process.children(recursive=True)]
        return list(dict.fromkeys(found))

    def stop(self, name: str, grace: float = 0) -> None:
        """With no `grace`, it ends as if its machine had lost power."""
        leader, members = self.running[name], self.processes(name)
        if grace:
            with suppress(psutil.Error):
                leader.terminate()
                leader.wait(grace)
        for process in [*members, *self.processes(name)]:
            with suppress(psutil.Error):
                process.kill()
        leader.wait()
        del self.running[name]

    def tail(self, name: str) -> str:
        return (self.logs / f"{name}.log").read_text(errors="replace")[-4000:]


def airflow(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "airflow", *arguments]


def is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server((LOOPBACK, port)):
        return True
    return False


def main() -> None:
    home, port = Path(__file__).resolve().parents[1], int(sys.argv[1]) if sys.argv[1:] else 8080
    if not is_free(port):
        sys.exit(f"the port {port} is in use; choose another: make airflow PORT={port + 1}")
    settings = {"AIRFLOW__CORE__PARALLELISM": "2", "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False"}
    try:
        with Services(home, port, settings) as services:
            print("Starting Airflow. This takes about a minute.", flush=True)
            services.start_airflow()
            passwords = json.loads((home / "simple_auth_manager_passwords.json.generated").read_text())
            print(f"Airflow is at {services.url}. Sign in as admin, with the password {passwords['admin']}")
            print(f"Its logs are in {services.logs}. Ctrl-C stops it.", flush=True)
            services.wait_until("Ctrl-C", lambda: False, float("inf"))
    except KeyboardInterrupt:
        print("Airflow has stopped.")
    except RuntimeError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
