from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from sightbench.site.accounts.copiers import Copier
from sightbench.site.accounts.roles import may_organise
from sightbench.site.boards.models import Board
from sightbench.site.boards.secrecy import shows_details
from sightbench.site.datasets.models import Dataset
from sightbench.site.leaderboards.overviews import newest_editions, podiums
from sightbench.site.web.parameters import Searching
from sightbench.site.web.search import search


def home(request: HttpRequest) -> HttpResponse:
    boards = Board.objects.visible_to(request.user)
    # A copy of just the boards that a sweep made would have an empty front page.
    if not isinstance(request.user, Copier) or boards.filter(listed=True).exists():
        boards = boards.filter(listed=True)
    page = Paginator(boards, 24).get_page(request.GET.get("page"))
    editions = newest_editions(list(page))
    leaders = podiums(editions)
    cards = [(each, leaders[each.pk], shows_details(each, request.user)) for each in editions]
    context: dict[str, Any] = {"page": page, "cards": cards}
    if may_organise(request.user):
        own = Board.objects.managed_by(request.user)
        context["unlisted"] = own.filter(listed=False).order_by("name").only("name")
        context["datasets"] = Dataset.objects.managed_by(request.user)[:5]
    return render(request, "home/page.html", context)


def search_page(request: HttpRequest) -> HttpResponse:
    text = Searching.read(request.GET)["q"].strip()
    context = {"searched": text, "hits": search(request.user, text)}
    return render(request, "home/search.html", context)
