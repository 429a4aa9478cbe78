"""The folder or object store that holds everything. Each file appears whole or not at all."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
from typing import IO, Any, NamedTuple, cast

from untemplate.engine.atomic_file import replacing
from untemplate.model.errors import SpecError

READ_AHEAD = 4_000_000  # about a batch of compressed pages
_CONNECTION = re.compile(r"s3://([\w.-]+)@")


class Stat(NamedTuple):
    size: int
    modified: float


class Home:
    """Files by their paths under the home, with "/" between the parts."""

    def __init__(self, address: Home | str | os.PathLike[str] | None = None) -> None:
        self.address: str
        self.remote: Any = None  # an fsspec file system
        if isinstance(address, Home):
            vars(self).update(vars(address))
            return
        address = address or os.environ.get("UNTEMPLATE_HOME") or "."
        # An object store's path, such as Airflow's, gives its whole address only as a text.
        address = str(address) if "://" in str(address) else os.fspath(address)
        if address.lower().startswith("file://"):
            address = _file_path(address)
        if "://" in address:
            self.address = address.rstrip("/")
            named = _CONNECTION.match(address)
            self._root = _CONNECTION.sub("s3://", self.address)
            self.remote = _file_system(self._root, _connection(named[1]) if named else {})
        else:
            self.address = self._root = str(Path(address).expanduser().absolute())

    def locate(self, path: str) -> str:
        return f"{self._root}/{path}"

    def open(self, path: str) -> IO[bytes]:
        if self.remote:
            return cast("IO[bytes]", self.remote.open(self.locate(path), block_size=READ_AHEAD))
        return self._local(path).open("rb")

    def read(self, path: str) -> bytes | None:
        try:
            return self.remote.cat_file(self.locate(path)) if self.remote else self._local(path).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def names(self, folder: str) -> list[str]:
        try:
            if self.remote:
                found = [path.rstrip("/").rpartition("/")[2] for path in self.remote.ls(self.locate(folder), False)]
            else:
                found = [path.name for path in self._local(folder).iterdir()]
        except (FileNotFoundError, NotADirectoryError):
            return []
        return sorted(found)

    def files(self, folder: str) -> dict[str, Stat]:
        """Every file under a folder, at any depth."""
        if self.remote:
            root = self.remote._strip_protocol(self._root)
            return {
                path.removeprefix(root).lstrip("/"): Stat(
                    info["size"], (info.get("LastModified") or self.remote.modified(path)).timestamp()
                )
                for path, info in self.remote.find(self.locate(folder), detail=True).items()
            }
        found = {}
        for path in self._local(folder).rglob("*"):
            with suppress(FileNotFoundError):  # a run may be tidying up
                if S_ISREG((stat := path.stat()).st_mode):
                    found[path.relative_to(self.address).as_posix()] = Stat(stat.st_size, stat.st_mtime)
        return found

    @contextmanager
    def writing(self, path: str, *, new: bool = False, durable: bool = True) -> Iterator[IO[bytes]]:
        """With `new`, raises FileExistsError rather than replace a file, even one made in the same instant."""
        if self.remote:
            import tempfile

            with tempfile.TemporaryDirectory() as folder:
                with Path(folder, "spool").open("wb") as spool:  # closed before it is read, as Windows requires
                    yield spool
                try:
                    self.remote.put_file(spool.name, self.locate(path), mode="create" if new else "overwrite")
                except OSError as error:
                    if new and self.remote.exists(self.locate(path)):  # stores differ in the error that says so
                        raise FileExistsError(self.locate(path)) from error
                    raise
            return
        target = self._local(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target, new=new, durable=durable) as file:
            yield file

    def write(self, path: str, data: bytes, *, new: bool = False, durable: bool = True) -> None:
        with self.writing(path, new=new, durable=durable) as file:
            file.write(data)

    def remove(self, path: str) -> None:
        """A file, or a folder with all that it holds, if it is there."""
        with suppress(FileNotFoundError):
            if self.remote:
                self.remote.rm(self.locate(path), recursive=True)
            elif self._local(path).is_dir():
                shutil.rmtree(self._local(path), ignore_errors=True)
            else:
                self._local(path).unlink()

    def remove_if_empty(self, folder: str) -> None:
        if not self.remote:  # an object store has no empty folders
            with suppress(OSError):
                self._local(folder).rmdir()

    def _local(self, path: str) -> Path:
        return Path(self.locate(path))


def _file_path(address: str) -> str:
    from urllib.request import url2pathname

    written = re.sub(r"(?i)^file://(localhost(?=/))?", "", address)
    # Earlier releases took the escapes for letters, and a home that they made must still be found.
    return written if Path(written, "warehouse").is_dir() else url2pathname(written)


def _connection(name: str) -> dict[str, Any]:
    """The keys in an Airflow Connection. The provider gives them, since storage knows nothing of Airflow."""
    from importlib.metadata import entry_points

    try:
        options: dict[str, Any] = entry_points(group="untemplate_connections")["airflow"].load()(name)
    except (ImportError, KeyError) as error:
        raise SpecError(
            f"the home names the Connection {name!r}, which only Airflow can read; leave out `{name}@`, "
            "and set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        ) from error
    return options


def _file_system(address: str, options: dict[str, Any]) -> Any:
    import fsspec

    try:
        # Other machines write here too, so a remembered listing would be wrong.
        return fsspec.core.url_to_fs(address, use_listings_cache=False, **options)[0]
    except ImportError as error:
        remedy = "pip install 'untemplate[s3]'" if address.startswith("s3") else str(error)
        raise SpecError(f"the home {address} needs another package: {remedy}") from error
    except ValueError as error:
        raise SpecError(f"the home {address} can't be used: {error}") from error
