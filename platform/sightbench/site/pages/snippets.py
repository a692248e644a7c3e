"""The text to paste into another site. It is offered only where a visitor would see something."""

from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import escape

from sightbench.site.accounts.copiers import Copier
from sightbench.site.accounts.roles import VISITOR
from sightbench.site.boards.models import Board, Edition
from sightbench.site.methods.models import Method
from sightbench.site.runs.models import Run
from sightbench.site.statements import built_once
from sightbench.site.suites.models import Suite
from sightbench.site.web.cors import is_open_to_scripts
from sightbench.site.web.parameters import MOST_SHOWN

_MOST_BADGES = 24
_CHOICES = ("edition", "entries", "pretrained", "extra_data", "under_ms", "sort", "machine", "top")


class Frame(NamedTuple):
    address: str
    html: str
    script: str


class Badge(NamedTuple):
    subject: Board | Suite
    address: str
    markdown: str
    html: str


def frame_of(request: HttpRequest, subject: Board | Suite, newest: int = 0) -> Frame | None:
    """Of the rows that the page's address chooses. On the `newest` edition, it follows moves."""
    if isinstance(request.user, Copier) or not _if_public(type(subject), subject.pk):
        return None
    usual = {"edition": str(newest), "entries": "best", "sort": "score"}
    chosen = {n: v for n in _CHOICES if (v := request.GET.get(n)) and v != usual.get(n)}
    if (top := chosen.get("top", "")).isdecimal():
        chosen["top"] = str(min(int(top[:9]), MOST_SHOWN))
    rows = "api-leaderboard" if isinstance(subject, Board) else "api-suite-leaderboard"
    address = _address(request, f"{subject.get_absolute_url()}embed/", chosen)
    if "top" in chosen:
        chosen["page_size"] = chosen.pop("top")
    fetched = _address(request, reverse(rows, args=[subject.name]), chosen)
    script = f'const reply = await fetch("{fetched}");\nconst rows = (await reply.json()).results;'
    return Frame(
        address,
        f'<iframe src="{escape(address)}" title="Leaderboard of {subject}" '
        'width="100%" height="640" style="border: 0" loading="lazy"></iframe>',
        script if is_open_to_scripts(request) else "",
    )


def badges_of(request: HttpRequest, runs: QuerySet[Run]) -> list[Badge]:
    """For the public boards and suites on which these runs, all of one method, are listed."""
    if isinstance(request.user, Copier):
        return []
    listed = runs.filter(entries__isnull=False, edition__in=Edition.objects.current())
    boards = Board.objects.visible_to(VISITOR).filter(pk__in=listed.values("edition__board"))
    subjects: list[Board | Suite] = [
        *Suite.objects.within(boards)[:_MOST_BADGES],
        *boards.order_by("-listed", "name")[:_MOST_BADGES],
    ]
    if not (subjects and (run := listed.first())):
        return []
    return [_badge(request, run.version.method, each) for each in subjects]


@built_once
def _if_public(kind: type[Board | Suite], number: int) -> QuerySet[Any, Any]:
    return kind.objects.visible_to(VISITOR).filter(pk=number).values("pk")


def _badge(request: HttpRequest, method: Method, subject: Board | Suite) -> Badge:
    # Another team can take an upload's name, but not its number.
    named = method.name if method.origin == Method.Origin.BUILT_IN else str(method.pk)
    page = request.build_absolute_uri(subject.get_absolute_url())
    address, alt = _address(request, f"{page}badge.svg", {"method": named}), f"Rank on {subject}"
    return Badge(
        subject,
        address,
        f"[![{alt}]({address})]({page})",
        f'<a href="{page}"><img src="{address}" alt="{alt}"></a>',
    )


def _address(request: HttpRequest, path: str, query: dict[str, str]) -> str:
    return request.build_absolute_uri(f"{path}?{urlencode(query)}".removesuffix("?"))
