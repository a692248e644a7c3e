"""A board's tabs."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from sightbench.core.tables import FORMATS
from sightbench.core.tasks.metric import Metric
from sightbench.site.accounts.copiers import rows_a_page
from sightbench.site.boards.models import Edition
from sightbench.site.boards.secrecy import shows_details
from sightbench.site.leaderboards import overviews
from sightbench.site.leaderboards.comparisons import ranking_metric
from sightbench.site.leaderboards.fold_tables import fold_table
from sightbench.site.leaderboards.reported import reported_for
from sightbench.site.leaderboards.rows import page_of_rows
from sightbench.site.leaderboards.slices import Sliced, slice_table
from sightbench.site.leaderboards.snapshots import scored_part
from sightbench.site.leaderboards.speed import frontier, speed_on
from sightbench.site.pages.grids import lines_of
from sightbench.site.pages.tables import table_of
from sightbench.site.runs.results import resampled_attribute
from sightbench.site.web import parameters
from sightbench.site.web.guards import (
    board_managers_only,
)
from sightbench.site.web.lookups import asked_edition, find_edition, require_details

_SLICES_A_PAGE = 10
_ROWS = list(parameters.Selecting().fields)  # They go along from the leaderboard to its export.


def render_tab(
    request: HttpRequest, edition: Edition, tab: str, context: dict[str, Any]
) -> HttpResponse:
    chosen = {name: value for name in _ROWS if (value := request.GET.get(name))}
    frame = {
        "board": edition.board,
        "edition": edition,
        "tab": tab,
        "part": scored_part(edition.board),
        "at_edition": f"?edition={edition.number}" if "edition" in request.GET else "",
        "at_rows": f"?{urlencode(chosen)}" if chosen else "",
    }
    return render(request, f"leaderboards/{tab}.html", frame | context)


def leaderboard(request: HttpRequest, name: str) -> HttpResponse:
    given = parameters.Paging.read(request.GET)
    given["page_size"] = rows_a_page(request.user, given["page_size"])
    edition = find_edition(request.user, name, given.get("edition"))
    details, selection = shows_details(edition, request.user), parameters.selection_in(given)
    rows, count = page_of_rows(edition, selection, details, parameters.window_in(given))
    if not rows and given["page"] > 1:
        raise Http404
    pending = overviews.unfinished_runs(edition, request.user)
    stamp = f"{hash((count, *(row['run'] for row in rows), bool(pending))):x}"
    any_time = replace(selection, entries="all", under_ms=None)
    context = {
        "selection": selection,
        "table": table_of(rows),
        "page": Paginator(range(count), given["page_size"]).get_page(given["page"]),
        "leaders": rows[:2] if given["page"] == 1 else [],
        "fastest": [] if rows else frontier(edition, selection.machine, any_time)[:1],
        "shows_details": details,
        "notes": edition.notes if details else [],
        "resampled": resampled_attribute(edition.board),
        "tested": sum(fold["test"] for fold in edition.fold_sizes),
        "pending": pending,
        "stamp": stamp,
        "reported": reported_for(edition.board),
    }
    response = render_tab(request, edition, "board", context)
    # While the rows stay the same, a poll replaces only the progress, and ticks are not lost.
    if request.headers.get("Shown-Rows", stamp) != stamp:
        response["HX-Retarget"] = response["HX-Reselect"] = "#live"
    return response


def by_fold(request: HttpRequest, name: str) -> HttpResponse:
    given = parameters.SelectingTop.read(request.GET)
    edition = find_edition(request.user, name, given.get("edition"))
    require_details(edition, request.user)
    selection = parameters.selection_in(given)
    most = rows_a_page(request.user, parameters.PAGE_SIZE)
    table = fold_table(edition, replace(selection, top=selection.top or most))
    context = {"selection": selection, "grid": table, "lines": lines_of(table), "formats": FORMATS}
    is_cut = not selection.top and len(table.rows) == most
    return render_tab(request, edition, "by_fold", context | {"is_cut": is_cut})


def speed(request: HttpRequest, name: str) -> HttpResponse:
    given = parameters.OfMachine.read(request.GET)
    edition = find_edition(request.user, name, given.get("edition"))
    return render_tab(request, edition, "speed", speed_on(edition, given["machine"])._asdict())


def slices(request: HttpRequest, name: str) -> HttpResponse:
    given = parameters.SlicingBoard.read(request.GET)
    edition = find_edition(request.user, name, given.get("edition"))
    require_details(edition, request.user)
    table = slice_table(edition, given["by"])
    columns = list(zip(table["values"], table["tested"], strict=True))
    page = Paginator(columns, _SLICES_A_PAGE).get_page(request.GET.get("page"))
    shown = slice(page.start_index() - 1, page.end_index())
    metric = ranking_metric(edition, table["ranked_by"] or "")
    values = table["values"]
    lines = [(each, _cells(metric, each, values)[shown]) for each in table["results"] if values]
    context = {"table": table, "page": page, "lines": lines, "metric": metric}
    return render_tab(request, edition, "slices", context)


def _cells(metric: Metric, row: Sliced, values: list[str]) -> list[tuple[str, bool, str, float]]:
    """Each score as it is written, whether it is the worst, its slice, and the accuracy there."""
    ordered = sorted({each for each in row["scores"] if each is not None}, key=metric.oriented)
    return [
        (metric.written(score), len(ordered) > 1 and score == ordered[0], value, accuracy)
        for score, value, accuracy in zip(row["scores"], values, row["accuracy"], strict=True)
    ]


def side_by_side(request: HttpRequest, name: str) -> HttpResponse:
    edition = asked_edition(request, name)
    table = overviews.side_by_side(edition, request.user)
    metrics = overviews.ranking_metrics(overviews.beside(edition, request.user))
    context = {
        "table": table,
        "columns": list(zip(table["boards"], metrics, strict=False)),
        "lines": [(row, map(Metric.written, metrics, row["scores"])) for row in table["results"]],
    }
    return render_tab(request, edition, "side_by_side", context)


@board_managers_only
def doubts(request: HttpRequest, name: str) -> HttpResponse:
    edition = asked_edition(request, name)
    page = Paginator(overviews.doubtful_labels(edition), 48).get_page(request.GET.get("page"))
    return render_tab(request, edition, "doubts", {"page": page})
