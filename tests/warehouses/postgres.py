"""A PostgreSQL server of the test's own, on loopback."""

import os
import random
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psycopg2
import pytest

LOOPBACK = "127.0.0.1"
PASSWORD = "p@ss/word: 100%"


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = str(debian[-1]) if debian else shutil.which(name)
    if not found:
        pytest.fail(f"{name} is not installed; on Debian: apt-get install postgresql redis-server", pytrace=False)
    return found


def free_port():
    """Below the range from which the system hands out ports, so none is taken before its server has started."""
    while True:
        with suppress(OSError), socket.create_server((LOOPBACK, port := random.randrange(15000, 30000))):
            return port


class Postgres:
    def __enter__(self):
        # Only its owner may enter pytest's folder, and PostgreSQL may run as another user.
        self.folder, self.port = Path(tempfile.mkdtemp(dir="/tmp")), free_port()
        self.url = f"postgresql://loader:${{PG_PASSWORD}}@{LOOPBACK}:{self.port}/postgres"
        self._options = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "nobody")
            self._options["user"] = "nobody"
        settings = ["-Ddata", "-Uloader", "-Apassword", "--pwfile=password", "-EUTF8", "--no-locale", "-N"]
        subprocess.run([program("initdb"), *settings], check=True, **self._options)
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        command = [program("postgres"), "-Ddata", "-F", "-k", "", "-h", LOOPBACK, "-p", str(self.port)]
        self._server = subprocess.Popen(command, **self._options)
        while self._server.poll() is None:
            with suppress(psycopg2.OperationalError):
                return self.sql("SELECT 1")
            time.sleep(0.1)
        raise RuntimeError("PostgreSQL has ended")

    def stop(self):
        self._server.send_signal(2)  # its fast shutdown, which waits for no client
        self._server.wait()

    def sql(self, query):
        login = {"host": LOOPBACK, "port": self.port, "user": "loader", "password": PASSWORD, "dbname": "postgres"}
        with closing(psycopg2.connect(**login)) as connection, connection, connection.cursor() as cursor:
            cursor.execute(query)
            return cursor.fetchall() if cursor.description else None

    def column(self, query):
        return [value for (value,) in self.sql(query)]
