"""robots.txt as RFC 9309 reads it. Protego matches the paths; it would match groups on any part of the user agent."""

from __future__ import annotations

import re
from typing import Any, Self

from protego import Protego
from scrapy.crawler import Crawler
from scrapy.robotstxt import RobotParser

_TOKEN = re.compile(r"[A-Za-z_][\w-]*")
_GROUP = re.compile(r"(?im)^[ \t]*user[- ]?agent[ \t]*:[ \t]*([^\r\n#]*)")
_OURS = "ours"


class Rules(RobotParser):
    def __init__(self, text: str, user_agent: str) -> None:
        token = product_token(user_agent).lower()

        def renamed(group: re.Match[str]) -> str:
            named = _TOKEN.match(group[1])
            name = "*" if group[1].split()[:1] == ["*"] else _OURS if named and named[0].lower() == token else "another"
            return f"User-agent: {name}"

        self._rules = Protego.parse(_GROUP.sub(renamed, re.sub(r"\r\n?", "\n", text)))

    @classmethod
    def from_crawler(cls, crawler: Crawler, robotstxt_body: bytes) -> Self:
        return cls(robotstxt_body.decode("utf-8-sig", "ignore"), crawler.settings["ROBOTSTXT_USER_AGENT"])

    def allowed(self, url: str | bytes, user_agent: Any = None) -> bool:
        return bool(self._rules.can_fetch(url if isinstance(url, str) else url.decode(), _OURS))

    def crawl_delay(self, user_agent: Any = None) -> float | None:
        delay = self._rules.crawl_delay(_OURS)
        return None if delay is None else float(delay)


def product_token(user_agent: str) -> str:
    """The crawler's name: "mybot" in "mybot/2 (+https://...)", and in "Mozilla/5.0 (compatible; mybot/2)"."""
    found = _TOKEN.search(user_agent.partition("compatible;")[2]) or _TOKEN.search(user_agent)
    return found[0] if found else ""
