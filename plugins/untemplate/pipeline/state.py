"""What a run's steps leave for each other. It is all under the home, so the steps may run on different machines."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar, cast

import msgspec

from untemplate.engine import wrapper_codec
from untemplate.model.errors import RunError
from untemplate.model.page import Page
from untemplate.model.wrapper import Wrapper
from untemplate.spec import rounds
from untemplate.spec.site import Spec
from untemplate.storage import manifest
from untemplate.storage.archive import Archive, Index
from untemplate.storage.home import Home
from untemplate.storage.old_wrappers import measured
from untemplate.storage.wrappers import WrapperStore

T = TypeVar("T")


class Begun(msgspec.Struct):
    started_at: datetime
    as_of: datetime
    pinned: int | None  # the wrapper version in force at the start
    next_version: int  # the number that the wrapper gets if this run changes it, however often
    pages_of: str | None = None  # in a replay, the run that fetched the pages


class Decision(msgspec.Struct):
    """What learning or judging made of a round."""

    wrapper: Wrapper | None = None  # None leaves it as it was
    sample: list[int] = []  # the pages that it was learned from
    batch_size: int = 0
    scores: list[dict[str, Any]] = []
    failures: list[str] = []
    warnings: list[str] = []
    pending: bool = False
    unrepaired: list[str] = []  # see `Judgement`


class State:
    def __init__(self, spec: Spec, home: Home, run_id: str) -> None:
        self.spec, self.home, self.id = spec, home, run_id
        self.store = WrapperStore(home, spec.name)
        self.archive = Archive(home, spec.name)
        self.folder = f"{staging(spec.name)}/{run_id}"
        self._remembered: dict[str, Any] = {}

    @cached_property
    def rounds(self) -> list[str]:
        return rounds.names(self.spec)

    def put(self, name: str, value: object) -> None:
        # Not durable: after a power cut the run is started again.
        self.home.write(f"{self.folder}/{name}", msgspec.msgpack.encode(value), durable=False)
        if isinstance(value, Begun | Decision):
            self._remembered[name] = value

    def get(self, name: str, kind: type[T]) -> T | None:
        value: T | None = self._remembered.get(name)
        if value is None and (data := self.home.read(f"{self.folder}/{name}")):
            value = cast("T", _decision(data)) if kind is Decision else msgspec.msgpack.decode(data, type=kind)
            if isinstance(value, Begun | Decision):
                self._remembered[name] = value
        return value

    def need(self, name: str, kind: type[T]) -> T:
        value = self.get(name, kind)
        if value is None:
            raise RunError(f"the run {self.id} lacks its step {name!r}; run the steps again from the start")
        return value

    def forget(self, folder: str = "") -> None:
        self.home.remove(f"{self.folder}/{folder}".rstrip("/"))
        self._remembered = {name: value for name, value in self._remembered.items() if not name.startswith(folder)}

    @property
    def begun(self) -> Begun:
        return self.need("start", Begun)

    def learned(self, round: str) -> Decision:
        return self.need(f"{round}/learn", Decision)

    def judged(self, round: str) -> Decision:
        return self.need(f"{round}/judge", Decision)

    def decisions(self) -> Iterator[tuple[str, Decision]]:
        """Those made so far, in order, each with its round."""
        for round in self.rounds:
            for step in ("learn", "judge"):
                if (decision := self.get(f"{round}/{step}", Decision)) is not None:
                    yield round, decision

    def wrapper(self, round: str | None = None, after: str | None = None) -> Wrapper | None:
        """As it stood before a round, or after its step "learn" or "judge". With no round, at the run's end."""
        steps = [f"{name}/{step}" for name in self.rounds for step in ("learn", "judge")]
        if round is not None:
            steps = steps[: steps.index(f"{round}/{after or 'learn'}") + bool(after)]
        for step in reversed(steps):
            if wrapper := self.need(step, Decision).wrapper:
                return wrapper
        pinned = self.begun.pinned
        if pinned is not None and "pinned" not in self._remembered:
            stored = self.store.load(pinned)
            self._remembered["pinned"] = stored and measured(self.spec, self.store, stored, self.rounds)
        return self._remembered.get("pinned")

    def save_index(self, round: str, index: Index) -> None:
        self.archive.save(self.id, round, index)
        self._remembered[f"{round}/index"] = index

    def index(self, round: str) -> Index:
        name = f"{round}/index"
        index: Index | None = self._remembered.get(name) or self.archive.index(self.id, round)
        if index is None:
            raise RunError(f"the run {self.id} has not fetched its {round}; run the steps again from the start")
        self._remembered[name] = index
        return index

    def page(self, round: str, number: int) -> Page:
        index = self.index(round)
        page = self.archive.load(index.refs[number])
        if page.error or not page.dated:
            page.fetched_at = index.fetched_at
        return page

    def batches(self, round: str) -> list[range]:
        count, size = len(self.index(round).refs), self.learned(round).batch_size
        return [range(first, min(first + size, count)) for first in range(0, count, size)]


def _decision(data: bytes) -> Decision:
    """Its wrapper may have templates of a plugin's kind."""
    plain = msgspec.msgpack.decode(data)
    decision = msgspec.convert(plain | {"wrapper": None}, Decision)
    decision.wrapper = plain["wrapper"] and wrapper_codec.from_plain(plain["wrapper"])
    return decision


def staging(site: str) -> str:
    return f"{manifest.folder(site)}/staging"
