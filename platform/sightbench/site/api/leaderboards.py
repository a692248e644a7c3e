from typing import Literal

from rest_framework.request import Request
from rest_framework.response import Response

from sightbench.site.api.shapes.rows import (
    RankedRow,
    page_response,
    page_shape,
    paged,
    reading,
    shape,
)
from sightbench.site.boards.secrecy import shows_details
from sightbench.site.leaderboards import overviews
from sightbench.site.leaderboards.exports import refuse_unranked_times
from sightbench.site.leaderboards.reported import Table, reported_for
from sightbench.site.leaderboards.rows import page_of_rows
from sightbench.site.leaderboards.slices import SliceTable, slice_table
from sightbench.site.leaderboards.snapshots import scored_part
from sightbench.site.leaderboards.speed import Timed, speed_on
from sightbench.site.runs.lifecycle import missing_entries
from sightbench.site.web import parameters
from sightbench.site.web.guards import (
    board_managers_only,
)
from sightbench.site.web.lookups import asked_edition, find_edition, require_details
from sightbench.site.web.search import Hit, search

Part = Literal["whole", "public", "private"]


@reading(parameters.Paging, page_shape(RankedRow, edition=int, part=Part, notice=str))
def leaderboard(request: Request, name: str) -> Response:
    """The ranked rows: each team's best, unless `entries` is `all`."""
    given = parameters.Paging.read(request.query_params)
    edition = find_edition(request.user, name, given.get("edition"))
    details, selection = shows_details(edition, request.user), parameters.selection_in(given)
    refuse_unranked_times(edition, selection)
    rows, count = page_of_rows(edition, selection, details, parameters.window_in(given))
    about = {"part": scored_part(edition.board), "notice": missing_entries(edition)}
    return page_response(request, given, rows, count, edition=edition.number, **about)


class Frontier(parameters.OfMachine, parameters.Paged):
    pass


@reading(Frontier, page_shape(Timed, machine=str, machines=list[str]))
def frontier(request: Request, name: str) -> Response:
    """The entries that no other from the same class of machine beats on both score and time."""
    given = parameters.OfMachine.read(request.query_params)
    edition = find_edition(request.user, name, given.get("edition"))
    found = speed_on(edition, given["machine"])
    return paged(request, found.frontier, machine=found.machine, machines=found.machines)


@reading(parameters.SlicingBoard, shape(SliceTable))
def slices(request: Request, name: str) -> Response:
    """The leading entries' accuracy for each value of an attribute."""
    given = parameters.SlicingBoard.read(request.query_params)
    edition = find_edition(request.user, name, given.get("edition"))
    require_details(edition, request.user)
    return Response(slice_table(edition, given["by"]))


@reading(parameters.OfEdition, shape(overviews.SideBySide))
def side_by_side(request: Request, name: str) -> Response:
    """The leading entries' scores on the other boards of the same dataset and task."""
    return Response(overviews.side_by_side(asked_edition(request, name), request.user))


@reading(parameters.PagingEdition, page_shape(overviews.Doubt))
def doubts(request: Request, name: str) -> Response:
    """For its organisers: the images to which nearly all leading entries give one other class."""
    board_managers_only.require(request.user, name)
    return paged(request, overviews.doubtful_labels(asked_edition(request, name)))


@reading(parameters.Paged, page_shape(Table))
def reported(request: Request, name: str) -> Response:
    """What papers report on this dataset. None of it was measured here."""
    return paged(request, reported_for(find_edition(request.user, name).board))


class Search(parameters.Searching, parameters.Paged):
    pass


@reading(Search, page_shape(Hit))
def search_site(request: Request) -> Response:
    """Boards, suites, contests, datasets, built-in methods and published results: 20 of each."""
    return paged(request, search(request.user, Search.read(request.query_params)["q"]))
