"""Tells people of failures, repairs, doubts and lost columns, by e-mail or through any Airflow callback or notifier."""

from __future__ import annotations

import copy
import logging
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from untemplate.spec.airflow import Airflow, Event

if TYPE_CHECKING:
    from airflow.sdk import Context

    from untemplate.storage.audit import RunResult

Callback: TypeAlias = Callable[[Any], object]
Notify: TypeAlias = Callback | Sequence[Callback]

log = logging.getLogger("untemplate")


def news_of(result: RunResult) -> dict[Event, str]:
    news: dict[Event, str] = {}
    if result.wrapper_change == "repaired":
        news["repair"] = f"the site changed, and the wrapper was repaired as version {result.wrapper_version}"
    if result.pending_review:
        news["review"] = "a repair awaits review; see `untemplate wrappers`"
    if result.lost_columns:
        news["lost_column"] = f"these columns have lost their values: {', '.join(result.lost_columns)}"
    if result.doubts:
        counts = ", ".join(f"{count} in {name}" for name, count in result.doubts.items())
        first = next((each for each in result.warnings if each.startswith(tuple(f"{n}:" for n in result.doubts))), "")
        news["doubt"] = f"there are doubts ({counts}), which {result.site}._doubts lists. {first}".strip()
    return news


def send(context: Context, site: str, settings: Airflow, notify: Notify, news: Mapping[Event, str]) -> None:
    """A message that can't be sent is logged, and changes nothing about the run."""
    events = [event for event in news if event in settings.notify_on]
    if not events:
        return
    told = {"site": site, "events": events, "message": f"{site}: {'; '.join(news[event] for event in events)}"}
    callbacks = [notify] if callable(notify) else list(notify)
    for callback in [*callbacks, *([_mail(settings.email)] if settings.email else [])]:
        try:
            copy.copy(callback)({**context, "untemplate": told})  # a notifier overwrites its templates as it fills them
        except Exception:
            log.exception("a notification could not be sent")


def _mail(addresses: Sequence[str]) -> Callback:
    from airflow.providers.smtp.notifications.smtp import SmtpNotifier

    # The message quotes pages, so it is a value in the template, never a part of it.
    return SmtpNotifier(
        to=list(addresses),
        subject="untemplate: {{ untemplate.site }}: {{ untemplate.events | join(', ') }}",
        html_content='<p>{{ untemplate.message | e }}</p><p><a href="{{ ti.log_url | e }}">The task\'s log</a></p>',
    )
