from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from sightbench.core.errors import Refusal
from sightbench.core.tables import FORMATS
from sightbench.site.accounts.copiers import rows_a_page
from sightbench.site.boards.models import Board
from sightbench.site.datasets.organisers import manages
from sightbench.site.leaderboards.overviews import count_unfinished
from sightbench.site.pages.forms.suites import NewSuiteForm, SuiteForm
from sightbench.site.pages.grids import lines_of
from sightbench.site.pages.snippets import frame_of
from sightbench.site.suites.comparisons import compare_in
from sightbench.site.suites.definitions import create_suite, edit_suite, lock
from sightbench.site.suites.models import Suite
from sightbench.site.suites.rows import table_of
from sightbench.site.suites.standings import Standings
from sightbench.site.web import parameters
from sightbench.site.web.guards import organisers_only, suite_managers_only
from sightbench.site.web.lookups import find_suite, managed_boards


def suite_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(Suite.objects.visible_to(request.user), 24).get_page(request.GET.get("page"))
    return render(request, "suites/list.html", {"page": page})


def suite_page(request: HttpRequest, name: str) -> HttpResponse:
    given, suite = parameters.PagingSuite.read(request.GET), find_suite(request.user, name)
    given["page_size"] = rows_a_page(request.user, given["page_size"])
    selection = parameters.selection_in(given)
    standings = Standings(suite, selection)
    table = table_of(standings, parameters.window_in(given))
    if not table.rows and given["page"] > 1:
        raise Http404
    boards = [edition.board for edition in standings.editions]
    context = {
        "suite": suite,
        "boards": boards,
        "selection": selection,
        "grid": table,
        "lines": lines_of(table),
        "leaders": table.rows[: min(2, standings.ranked)] if given["page"] == 1 else [],
        "comparable": standings.ranked > 1,
        "page": Paginator(range(len(standings)), given["page_size"]).get_page(given["page"]),
        "formats": FORMATS,
        "frame": frame_of(request, suite),
        "pending": count_unfinished(standings.editions, request.user),
        "is_closed": any(board.phase.is_closed for board in boards),
        "manages": all(manages(request.user, board) for board in boards),
    }
    return render(request, "suites/page.html", context)


def comparison(request: HttpRequest, name: str) -> HttpResponse:
    suite, ticked = find_suite(request.user, name), parameters.Comparing.read(request.GET)["run"]
    compared, table = compare_in(suite, list(map(str, ticked)), request.user)
    context = {"suite": suite, "comparison": compared, "grid": table, "lines": lines_of(table)}
    return render(request, "suites/compare.html", context)


@organisers_only
def new_suite_page(request: HttpRequest) -> HttpResponse:
    form = NewSuiteForm(request.POST if request.method == "POST" else None)
    try:
        if form.is_valid():
            given = dict(form.cleaned_data)
            suite = create_suite(boards=managed_boards(request.user, given.pop("boards")), **given)
            messages.success(request, f"The suite {suite} is created.")
            return redirect(suite)
    except Refusal as refusal:
        form.add_error(None, str(refusal))
    return _form_page(request, form, None)


@suite_managers_only
def edit_page(request: HttpRequest, name: str) -> HttpResponse:
    suite = find_suite(request.user, name)
    form = SuiteForm(suite)
    if request.method == "POST":
        try:
            with transaction.atomic():
                lock(suite)
                form = SuiteForm(suite, request.POST)
                if form.is_valid():
                    edits = form.edits
                    boards = managed_boards(request.user, edits.pop("boards", []))
                    edit_suite(suite, boards or None, **edits)
                    messages.success(request, f"The suite {suite} is saved.")
                    return redirect(suite)
        except Refusal as refusal:
            if not form.is_bound:  # It was deleted meanwhile.
                raise
            form.add_error(None, str(refusal))
    return _form_page(request, form, suite)


def _form_page(
    request: HttpRequest, form: NewSuiteForm | SuiteForm, suite: Suite | None
) -> HttpResponse:
    boards = Board.objects.managed_by(request.user).without_variants().select_related("dataset")
    return render(request, "suites/form.html", {"form": form, "suite": suite, "boards": boards})
