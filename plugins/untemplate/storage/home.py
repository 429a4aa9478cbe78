"""The folder or object store that holds everything. Each file appears whole or not at all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
from typing import IO, Any, NamedTuple, cast

from untemplate.engine.atomic_file import replacing
from untemplate.model.errors import SpecError

READ_AHEAD = 4_000_000  # about a batch of compressed pages


class Stat(NamedTuple):
    size: int
    modified: float


class Home:
    """Files by their paths under the home, with "/" between the parts."""

    def __init__(self, address: str | os.PathLike[str] | None = None) -> None:
        address = os.fspath(address or os.environ.get("UNTEMPLATE_HOME") or ".").removeprefix("file://")
        self.remote: Any = None  # an fsspec file system
        if "://" in address:
            self.remote = _file_system(address)
            self.address = address.rstrip("/")
        else:
            self.address = str(Path(address).expanduser().absolute())

    def locate(self, path: str) -> str:
        return f"{self.address}/{path}"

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
            root = self.remote._strip_protocol(self.address)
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

            with tempfile.NamedTemporaryFile() as spool:
                yield spool
                spool.flush()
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


def _file_system(address: str) -> Any:
    import fsspec

    try:
        # Other machines write here too, so a remembered listing would be wrong.
        return fsspec.core.url_to_fs(address, use_listings_cache=False)[0]
    except ImportError as error:
        remedy = "pip install 'untemplate[s3]'" if address.startswith("s3") else str(error)
        raise SpecError(f"the home {address} needs another package: {remedy}") from error
    except ValueError as error:
        raise SpecError(f"the home {address} can't be used: {error}") from error
