"""The pages of `docs/` that the site's own users need."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe
from markdown_it.token import Token

from sightbench.site.web.prose import html_of, tokens_of

# As in the README. The pages for operators and contributors are read in the source.
READERS = {
    "Visitors": ("leaderboards", "metrics", "statistics", "suites", "embedding", "glossary"),
    "Researchers": (
        *("submitting", "dependencies", "models", "wire-format", "python", "api", "judge"),
        *("entering", "gates", "predicting", "live-view", "sweeps", "baselines", "scenes"),
        *("papers", "reproduced"),
    ),
    "Maintainers and organisers": (
        *("importing", "formats", "curating", "health", "boards", "protocols", "hidden-boards"),
        *("contests", "publishing", "accounts"),
    ),
}
_SERVED = {name for names in READERS.values() for name in names}


class Page(NamedTuple):
    name: str
    title: str
    html: str


@require_safe
def index_page(request: HttpRequest) -> HttpResponse:
    return render(request, "manual/index.html", {"contents": _contents()})


@require_safe
def manual_page(request: HttpRequest, name: str) -> HttpResponse:
    if name not in _SERVED:
        raise Http404
    return render(request, "manual/page.html", {"shown": _page(name), "contents": _contents()})


def _contents() -> dict[str, list[tuple[str, str]]]:
    return {reader: [(name, _text(name)[0]) for name in names] for reader, names in READERS.items()}


@cache
def _text(name: str) -> tuple[str, str]:
    """The title, and all below it."""
    title, _, body = (settings.MANUAL / f"{name}.md").read_text("utf-8").partition("\n")
    return title.removeprefix("# "), body


@cache
def _page(name: str) -> Page:
    title, body = _text(name)
    tokens = tokens_of(body)
    for token, following in pairwise(tokens):
        if token.type == "heading_open":  # GitHub's anchors, so that one link works in both.
            token.attrs["id"] = re.sub(r"[^\w -]", "", following.content.lower()).replace(" ", "-")
        if token.children:
            token.children = list(_relinked(token.children))
    return Page(name, title, html_of(tokens))


def _relinked(tokens: list[Token]) -> Iterator[Token]:
    """A link to a file that is not served becomes its text, and says where the file is."""
    elsewhere = ""
    for token in tokens:
        path, mark, anchor = str(token.attrs.get("href", "")).partition("#")
        if path.removesuffix(".md") in _SERVED:
            address = reverse("manual-page", args=[path.removesuffix(".md")])
            token.attrs["href"] = address + mark + anchor
        elif path and "://" not in path:
            elsewhere = posixpath.normpath(f"docs/{path}")
            continue
        elif token.type == "link_close" and elsewhere:
            token, elsewhere = Token("text", "", 0, content=f" (in the source: {elsewhere})"), ""
        yield token
