"""A method's rank and score as a small picture, for its README."""

import unicodedata
from collections.abc import Callable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string

from sightbench.core.errors import Refusal
from sightbench.core.methods.presets import presets
from sightbench.site.accounts.roles import VISITOR
from sightbench.site.methods.models import Method
from sightbench.site.pages.embeds import for_any_cache
from sightbench.site.runs.models import Run
from sightbench.site.web import parameters
from sightbench.site.web.downloads import svg_response
from sightbench.site.web.guards import View
from sightbench.site.web.lookups import find_edition, find_suite
from sightbench.site.web.placings import Placing, placing_in, placing_on

_GREEN, _TEAL, GREY = "#17672e", "#0a6870", "#6b7275"
_MARGIN = 7


def _badged(find: Callable[[str, dict[str, Any]], Placing | None]) -> View:
    """Whatever is wrong, it is a picture with status 200: image proxies pass on no other."""

    @for_any_cache
    def badge(request: HttpRequest, name: str) -> HttpResponse:
        try:
            placing = find(name, parameters.Badging.read(request.GET))
        except Http404:
            return drawn("leaderboard", "not found", GREY)
        except Refusal as refusal:
            return drawn("leaderboard", str(refusal), GREY)
        if not placing:
            return drawn(name, "not ranked", GREY)
        return drawn(name, _in_words(placing), _GREEN if placing.rank == 1 else _TEAL)

    return badge


@_badged
def board_badge(name: str, given: dict[str, Any]) -> Placing | None:
    edition = find_edition(VISITOR, name, given.get("edition"))
    method = _method(given["method"], [edition.pk])
    return placing_on(edition, method) if method else None


@_badged
def suite_badge(name: str, given: dict[str, Any]) -> Placing | None:
    suite = find_suite(VISITOR, name)
    method = _method(given["method"], [each.pk for each in suite.editions])
    return placing_in(suite, method) if method else None


def _method(named: str, editions: list[int]) -> Method | None:
    """By its number, or else by its name. No upload can take a built-in's badge by its name."""
    runs = Run.objects.visible_to(VISITOR).filter(edition__in=editions)
    entered = Method.objects.filter(pk__in=runs.values("version__method"))
    if named.isdecimal():
        return entered.filter(pk=int(named)).first()
    if named in presets():
        entered = entered.filter(origin=Method.Origin.BUILT_IN)
    found = list(entered.filter(name=named)[:2])
    if len(found) > 1:
        raise Refusal("several methods have this name: give its number")
    return found[0] if found else None


def _in_words(placing: Placing) -> str:
    among = f"{placing.among:,}" + ("" if placing.is_teams_best else " entries")
    part = " (public part)" * placing.is_sealed
    return f"#{placing.rank:,} of {among} · {placing.metric} {placing.score}{part}"


def drawn(subject: str, status: str, colour: str) -> HttpResponse:
    fields, width = [], 0
    for text, fill in ((subject, "#3d484c"), (status, colour)):
        text = "".join(each if each.isprintable() else " " for each in text)  # XML forbids some.
        length = round(sum(map(_width, text)))
        fields.append(
            {"text": text, "fill": fill, "left": width, "x": width + _MARGIN, "length": length}
        )
        width += length + 2 * _MARGIN
    context = {"fields": fields, "width": width}
    return svg_response(render_to_string("embeds/badge.svg", context).encode())


def _width(character: str) -> float:
    """Roughly, in 11 px Verdana. The badge stretches whichever font it gets to fit."""
    if character in " ,.:()-·Ifijlrt":
        return 4.1
    if character in "#%MWmw" or unicodedata.east_asian_width(character) in "WF":
        return 10.7
    return 7.5 if character.isupper() else 6.8
