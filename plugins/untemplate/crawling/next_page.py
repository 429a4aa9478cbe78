"""Finds the control that leads to a list's next page.

Each link and button gets one score from what it says, what it is called and where it leads. A single plain sign is
enough (`rel=next`, the word "Next"), and so are two weaker ones (an arrow in a pager).
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, urldefrag, urlsplit

from untemplate.crawling.forms import Form, is_in_page, is_submit
from untemplate.crawling.guards import host_of
from untemplate.crawling.messages import Request
from untemplate.model.errors import PageError
from untemplate.model.page import Page
from untemplate.spec.pagination import is_xpath

# What each sign adds to a control's score.
ENOUGH = 3.0
PLAIN_SIGN = 4.0
WEAK_SIGN = 2.0
IN_PAGER = 1.5
RAISES_NUMBER = 1.0  # its address has one number higher; the smaller the step, the more
IN_WIDGET = -3.0  # a carousel or a calendar has a "next" too
ODD_TARGET = -1.0  # a script outside a pager, or another host

MAX_LABEL = 40  # characters; a longer text is a title

_NEXT = (
    r"next|older|(?:load|show|view|see) more|more(?= results)|weiter|nächste\w?|vorwärts|ältere|suivante?s?|siguientes?"
    r"|pr[óo]xim[ao]|seguinte|successiv[aoi]|avanti|volgende|nästa|neste|næste|seuraava|następna|dalej|další|következő"
    r"|următoarea|sonraki|berikutnya|selanjutnya|далее|дальше|впер[её]д|следующая|наступна|далі|επόμενη|التالي|הבא"
    r"|अगला|ถัดไป|下一?[页頁]|[后後]一?[页頁]|次へ?|次の(?:ページ|\d+件)へ?|다음"
)
_PAGE = r"page|results?|posts|entries|items|records|matches|seite|p[áa]gina|strona|sayfa|страница|сторінка|페이지|\d+"
_SAYS_NEXT = re.compile(
    rf"\W*(?:(?:go to|view|show) (?:the )?)?(?:(?:{_PAGE}) )?(?:{_NEXT})(?: (?:{_PAGE}|{_NEXT}))*\W*", re.I
)
_SAYS_MORE = re.compile(r"(?:view|see|show) more\W*$", re.I)  # records and side boxes say this too
_NAMED_NEXT = re.compile(r"(?<![a-z])next(?![a-z])|Next(?![a-z])|next_?page|pagenext")
_GOES_ELSEWHERE = re.compile(r"(?<![a-z])(?:prev(?:ious)?|first|last|newer)(?![a-z])", re.I)
_ARROWS = {">": 2.0, "›": 2.0, "→": 2.0, "❯": 2.0, "▶": 2.0, "►": 2.0, "»": 1.6, ">>": 1.6}  # "»" is often "last"
# A control whose text says nothing needs one of these. Most have none, and are not scored.
_MARKED = "[rel~=next i], [class*=next i], [id*=next i], [class*=next i] > *, [aria-label], [title], [alt]"
_PAGER = "[class*=pagin i], [class*=pager i], [class*=paging i], [id*=pagin i], [id*=pager i], [aria-label*=pagin i]"
_WIDGET = ", ".join(f"[class*={name} i]" for name in ("carousel", "slid", "swiper", "slick", "calendar", "datepicker"))
_IN_WIDGET = ", ".join(f":is({_WIDGET}){' > *' * depth}" for depth in range(4))  # a whole page may be in a "slide"
_DISABLED = "[disabled], [aria-disabled=true], .disabled, .is-disabled, [hidden]"
_PAGE_WORD = re.compile(r"(?i)(?:page|offset|start|seite|pagina|(?<![a-z])pg?)\w{0,6}\W?#")
_FOLDERS = re.compile(r"^[^?]*/|\?.*")  # all but a file's name: Next.js serves every image from /_next/
_POSTBACK = re.compile(r"__doPostBack\('([^']*)',\s*'([^']*)'\)")


def next_request(page: Page, how: str, number: int, declared: str | None = None) -> Request | None:
    """The request for the page after this one, the `number`th of its chain. A header may have `declared` it."""
    if how != "auto":
        return _by_selector(page, how)
    if declared:
        return _link(page, declared)
    best, best_score = None, ENOUGH - 0.01
    for control in page.document.select("a, link[rel~=next i], button, input[type=submit i], input[type=image i]"):
        if not (_is_telling(control.text) or control.matches(_MARKED)):
            continue
        score = _score(page, control, number)
        if score > best_score and (request := _pressed(page, control)):
            best, best_score = request, score
    return best


def links_beyond(page: Page, following: str) -> bool:
    """Whether the page's pager also offers a page after the `following` one."""
    links = (link for link in page.document.select("a[href]") if link.text.strip().isdecimal())
    return any(_step(following, page.absolute(link.attr("href") or "") or "") for link in links)


@lru_cache(4096)  # a site's pages share most of their links
def _is_telling(text: str) -> bool:
    text = " ".join(text.split())
    return not text or text in _ARROWS or text.isdecimal() or _SAYS_NEXT.fullmatch(text) is not None


def _score(page: Page, control: Any, number: int) -> float:
    text = " ".join((control.text or control.attr("value") or "").split())
    rel = "next" in (control.attr("rel") or "").lower().split()
    if (len(text) > MAX_LABEL and not rel) or not is_in_page(control):
        return 0.0
    image = None if text else control.select_one("img")
    labels = [text, control.attr("aria-label"), control.attr("title"), (image or control).attr("alt")]
    says = any(_SAYS_NEXT.fullmatch(label.strip()) for label in labels if label)
    pictured = image is not None and bool(_NAMED_NEXT.search(_FOLDERS.sub("", image.attr("src") or "")))
    named = pictured or _NAMED_NEXT.search(
        f"{control.attr('class')} {control.attr('id')} {control.parent.attr('class')}"
    )
    if not (rel or says or named or text in _ARROWS or text.isdecimal()):
        return 0.0
    href = control.attr("href") or ""
    target = page.absolute(href) or ""
    step = _step(page.url, target)
    counts = bool(step and text.isdecimal() and int(text) == (step[1] if step[1] - step[0] == 1 else number + 1))
    if counts and step and step[0] < 1 < number and int(text) != number + 1:
        counts = False
    score = (
        PLAIN_SIGN * rel
        + (WEAK_SIGN if _SAYS_MORE.search(text) else PLAIN_SIGN) * says
        + (ENOUGH if pictured else WEAK_SIGN) * bool(named)
        + _ARROWS.get(text, 0.0)
        + (WEAK_SIGN if counts else -WEAK_SIGN * text.isdecimal())
        + (0.0 if step is None else RAISES_NUMBER * (1 + 0.5 / (step[1] - step[0])))
    )
    if score < ENOUGH - IN_PAGER:
        return 0.0
    in_pager = control.closest(_PAGER) is not None
    if control.closest(_DISABLED) is not None or _GOES_ELSEWHERE.search(" ".join(filter(None, labels))):
        return 0.0
    return (
        score
        + IN_PAGER * in_pager
        + IN_WIDGET * (control.matches(_IN_WIDGET) and step is None and not rel)
        + ODD_TARGET * (not _leads_away(href) and not in_pager)
        + ODD_TARGET * (host_of(target) not in (None, host_of(page.url)))
    )


def _step(url: str, target: str) -> tuple[int, int] | None:
    """If `target` is `url` with one number raised, or with a page number added: that number before and after."""
    (shape, before), (target_shape, after) = _numbers(url), _numbers(target)
    if shape == target_shape:
        changed = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
        return changed[0] if len(changed) == 1 and changed[0][0] < changed[0][1] else None
    added = [value for value in after if value not in before or after.count(value) > before.count(value)]
    stem = re.sub(r"(?:index)?\.\w+$", "", shape.partition("?")[0]).rstrip("/")
    if target_shape.startswith(stem) and _PAGE_WORD.search(target_shape) and not _PAGE_WORD.search(shape):
        return next(((1, value) for value in added if value > 1), None)
    return None


def _numbers(url: str) -> tuple[str, list[int]]:
    address = urlsplit(url)
    query = "&".join(f"{name}={value}" for name, value in sorted(parse_qsl(address.query)))
    rest = f"{address.path}?{query}"
    return address.netloc + re.sub(r"\d{1,9}", "#", rest), [int(digits) for digits in re.findall(r"\d{1,9}", rest)]


def _leads_away(href: str) -> bool:
    """False for the placeholders on a link that a script handles."""
    href = href.strip()
    return href.startswith(("#/", "#!")) or not (href == "" or href.lower().startswith(("javascript:", "#")))


def _pressed(page: Page, control: Any) -> Request | None:
    """The request that a press on this control makes."""
    href = control.attr("href")
    if control.closest(_DISABLED) is not None:
        return None
    if _leads_away(href or ""):
        return _link(page, href)
    form = control.closest("form")
    if form is not None and is_submit(control):
        return Form(page, form).request(button=control)
    if form is not None and (postback := _POSTBACK.search(href or "")):
        return Form(page, form).request({"__EVENTTARGET": postback[1], "__EVENTARGUMENT": postback[2]}, button=None)
    if control.tag == "a" and href is None and control.attr("onclick") is None:
        return None  # how a last page shows that there is no next
    return Request(page.url, press=control.css_path(), adds="more" in control.text.lower())


def _link(page: Page, href: str | None) -> Request | None:
    target = page.absolute(href) if href else None
    if target is None:
        return None
    # Some sites turn pages only for their own links.
    same_host = host_of(target) == host_of(page.url)
    return Request(target, headers={"Referer": urldefrag(page.url).url} if same_host else {})


def selected(page: Page, selector: str) -> list[Any]:
    """What a user's selector picks: texts, or the page's own elements in place of the selector's copies."""
    root = page.document.select("html")[0]
    copies = [found.root for found in (page.selector.xpath if is_xpath(selector) else page.selector.css)(selector)]
    found = [copy if isinstance(copy, str) else root.xpath_one(copy.getroottree().getpath(copy)) for copy in copies]
    if None in found:
        raise PageError(f"{selector!r} selects an element whose place in the page is unclear")
    return found


def _by_selector(page: Page, selector: str) -> Request | None:
    controls = "a, link, button, input"
    for found in selected(page, selector):
        if isinstance(found, str):
            request = _link(page, found) if _leads_away(found) else None
        else:
            around = (found.closest(controls), found.select_one(controls), found)
            control = next(element for element in around if element is not None)
            request = _pressed(page, control)
        if request:
            return request
    return None
